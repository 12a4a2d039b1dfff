// A dead man's switch on loopback.
export const SECRET = "5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278";

/** `answer` gets each request and those before it; it may never resolve. */
export function service(answer = () => new Response("OK"), port = 0, tls = {}) {
  const requests = [];
  const closing = Promise.withResolvers();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port, ...tls, onListen() {} },
    async (request) => {
      const { pathname, searchParams } = new URL(request.url);
      const seen = {
        method: request.method,
        path: pathname,
        authorization: request.headers.get("authorization"),
        signal: pathname.match(/\/(start|fail)$/)?.[1] ?? "success",
        query: Object.fromEntries(searchParams),
        body: await request.text(),
      };
      requests.push(seen);
      return await Promise.race([
        answer(seen, requests),
        closing.promise.then(() => new Response("")),
      ]);
    },
  );
  const origin = `${tls.cert ? "https" : "http"}://127.0.0.1:${server.addr.port}`;
  return {
    requests,
    origin,
    url: `${origin}/ping/${SECRET}`,
    signals: () => requests.map(({ signal }) => signal),
    async [Symbol.asyncDispose]() {
      closing.resolve();
      await server.shutdown();
    },
  };
}

/** A loopback port on which nothing listens. */
export function closedPort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}
