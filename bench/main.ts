// `deno task bench [PART...]`: coord against baselines in the same run, on generated roots.
import { causeOf } from "../core/errors.ts";
import { chooseByName } from "../core/nearest.ts";
import { archives } from "./archives.ts";
import { BASELINES } from "./baselines.ts";
import { COSTS } from "./costs.ts";
import { growthOfEveryCommand } from "./growth.ts";
import { machines } from "./machines.ts";
import { proposing } from "./proposing.ts";
import { SCRATCH } from "./scratch.ts";
import { landing, screen } from "./screen.ts";
import { STARTS } from "./starts.ts";

const PARTS: Record<string, () => Promise<void>> = {
  ...STARTS,
  ...BASELINES,
  ...COSTS,
  screen,
  landing,
  archives,
  propose: proposing,
  machines,
  growth: growthOfEveryCommand,
};

try {
  const names = Deno.args.length > 0 ? Deno.args : Object.keys(PARTS);
  for (const run of names.map((name) => chooseByName(name, PARTS, "part"))) await run();
} catch (error) {
  console.error(causeOf(error));
  Deno.exitCode = 2;
} finally {
  Deno.removeSync(SCRATCH, { recursive: true });
}
