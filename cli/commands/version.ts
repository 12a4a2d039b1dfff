import manifest from "../../deno.json" with { type: "json" };
import { print } from "../terminal/output.ts";

export function run(): void {
  print([`coord ${manifest.version}`]);
}
