// Preloaded into a command: its timers run CLOCK_SPEED times faster, so that no test waits one out.
const speed = Number(Deno.env.get("CLOCK_SPEED"));
const [later, now, timeout] = [setTimeout, performance.now.bind(performance), AbortSignal.timeout];
const { waitAsync } = Atomics;

globalThis.setTimeout = (act, ms, ...args) => later(act, ms / speed, ...args);
performance.now = () => now() * speed;
AbortSignal.timeout = (ms) => timeout.call(AbortSignal, Math.ceil(ms / speed));
Atomics.waitAsync = (cells, at, value, ms) => waitAsync(cells, at, value, ms / speed);
