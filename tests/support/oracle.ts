import { existsSync } from "node:fs";
import { CHECKOUT } from "./world.ts";

const ORACLE = `${CHECKOUT}/../shared/reference/coord-count.sh`;

/** Options for a test that needs the shell script, which is not part of this repository. */
export const withOracle = { ignore: !existsSync(ORACLE) };

export const oracle = (world, args = [], options) => world.exec(["bash", ORACLE, ...args], options);
