// Runs a client against a scripted model, and prints every request as JSON. It is started inside a
// network namespace that has only loopback. Its stdin is {command, port, steps}. A step is
// {tool, input} or {custom, input}, with perhaps a file to `write` first, as if mail had just come.
// A step with `after` waits for that file. After the steps the model says `last`; with `status`, it
// refuses every request instead. A second reader gets `second.steps`, and then says `second.last`.
import { existsSync } from "node:fs";

// Given a file, it reads that instead, leaves the terminal to the client, and saves the result beside it.
const [file] = Deno.args;
const { command, port, steps, last = "Finished.", status, tokens = 1, second = {} } =
  await new Response(
    file ? Deno.readTextFileSync(file) : Deno.stdin.readable,
  ).json();
const requests = [];
const secondRequests = [];
const routes = [];

const events = (list) =>
  new Response(
    list.map((data) =>
      `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`
    ).join(""),
    {
      headers: { "content-type": "text/event-stream" },
    },
  );

function anthropic(step, id, last) {
  const usage = { input_tokens: tokens, output_tokens: tokens };
  const [content_block, delta] = step
    ? [{ type: "tool_use", id, name: step.tool, input: {} }, {
      type: "input_json_delta",
      partial_json: JSON.stringify(step.input),
    }]
    : [{ type: "text", text: "" }, { type: "text_delta", text: last }];
  return events([
    {
      type: "message_start",
      message: {
        id: `msg_${id}`,
        type: "message",
        role: "assistant",
        model: "mock",
        content: [],
        usage,
      },
    },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: step ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}

function openai(step, call_id, last) {
  const item = !step
    ? { type: "message", role: "assistant", content: [{ type: "output_text", text: last }] }
    : step.custom
    ? { type: "custom_tool_call", call_id, name: step.custom, input: step.input }
    : {
      type: "function_call",
      call_id,
      name: step.tool,
      namespace: step.namespace,
      arguments: JSON.stringify(step.input),
    };
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  return events([
    { type: "response.created", response: { id: call_id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: call_id, usage } },
  ]);
}

function chat(step, id, last) {
  const delta = step
    ? {
      role: "assistant",
      tool_calls: [{
        index: 0,
        id,
        type: "function",
        function: { name: step.tool, arguments: JSON.stringify(step.input) },
      }],
    }
    : { role: "assistant", content: last };
  const chunk = (choice) => ({
    id,
    object: "chat.completion.chunk",
    model: "mock",
    choices: [{ index: 0, ...choice }],
  });
  const usage = { prompt_tokens: tokens, completion_tokens: tokens, total_tokens: 2 * tokens };
  return events([chunk({ delta }), {
    ...chunk({ delta: {}, finish_reason: step ? "tool_calls" : "stop" }),
    usage,
  }]);
}

function google(step, _id, last) {
  const parts = [
    step ? { functionCall: { name: step.tool, args: step.input } } : { text: last },
  ];
  return events([{
    candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
  }]);
}

const DIALECTS = {
  "/v1/messages?": anthropic,
  // Bedrock, whose stream is not imitated: only who asked is of interest.
  "/invoke": () => Response.json({ message: "scripted" }, { status: 400 }),
  "/v1/responses": openai,
  "/v1/chat/completions": chat,
  ":streamGenerateContent": google,
};

new Deno.Command("ip", { args: ["link", "set", "lo", "up"] }).outputSync();
Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, async (request) => {
  const [, dialect] = Object.entries(DIALECTS).find(([path]) => request.url.includes(path)) ?? [];
  if (request.url.endsWith("/page")) return new Response("FETCHED");
  if (dialect === undefined || request.method !== "POST") {
    return new Response("{}", { status: 404 });
  }
  const body = await request.json();
  const error = {
    type: "error",
    code: status,
    message: status === 401 ? "invalid API key" : "slow down",
  };
  if (status) return Response.json({ error }, { status });
  // One without tools, or for a title, is the client's own.
  if (!body.tools?.length || JSON.stringify(body).includes("single-line task title")) {
    return dialect(undefined, "side", last);
  }
  if (JSON.stringify(body).includes("You are the second reader")) {
    const step = (second.steps ?? [])[secondRequests.push(body) - 1];
    return dialect(step, `second_${secondRequests.length}`, second.last ?? "NO OBJECTION");
  }
  const { headers, url } = request;
  const key = ["x-api-key", "x-goog-api-key", "authorization"].map((name) => headers.get(name))
    .find(Boolean);
  routes.push({ path: new URL(url).pathname, key, model: body.model });
  const step = steps[requests.push(body) - 1];
  if (step?.write) Deno.writeTextFileSync(...step.write);
  while (step?.after && !existsSync(step.after)) {
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return dialect(step, `call_${requests.length}`, last);
});

if (file) {
  const { code } = await new Deno.Command(command[0], { args: command.slice(1) }).spawn().status;
  Deno.writeTextFileSync(`${file}.result`, JSON.stringify({ code, requests }));
  console.log("The result is saved.");
  Deno.exit(0);
}
const { code, stdout, stderr } = await new Deno.Command(command[0], {
  args: command.slice(1),
  stdin: "null",
  signal: AbortSignal.timeout(120_000),
}).output();
const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
console.log(JSON.stringify({ code, out, err, requests, secondRequests, routes }));
Deno.exit(0);
