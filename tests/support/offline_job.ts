// Run inside a new network namespace: starts a job where only the loopback service can be reached.
import { service } from "./service.ts";

const [port, program, ...args] = Deno.args;
await new Deno.Command("ip", { args: ["link", "set", "lo", "up"] }).output();
await using server = service(undefined, Number(port));
const { code } = await new Deno.Command(program, { args, cwd: "/", clearEnv: true }).output();
console.log(JSON.stringify([code, server.signals()]));
