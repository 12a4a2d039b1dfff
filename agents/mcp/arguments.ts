import type { z } from "zod";
import { jsonIn } from "../hosts/drafter.ts";

/** Gemini adds this to every tool. */
const CLIENTS_OWN = "wait_for_previous";

function plainValue(schema: z.ZodType, value: unknown): unknown {
  if (schema.safeParse(value).success) return value;
  // Models send "false" for false, "30" for 30, a list as its JSON or its one entry, and 8443 for "8443".
  const readings = typeof value === "string"
    ? [jsonIn(value), jsonIn(value.toLowerCase()), [value]]
    : typeof value === "number"
    ? [`${value}`]
    : Array.isArray(value) && value.every((one) => !(one instanceof Object))
    ? [value.map(String)]
    : [];
  return readings.find((reading) => reading != null && schema.safeParse(reading).success) ?? value;
}

/** Arguments as real clients send them, put as the schema has them. What is still wrong is left to be refused. */
export function plainArguments(shape: z.ZodRawShape, given: unknown): unknown {
  if (!(given instanceof Object) || Array.isArray(given)) return given ?? {};
  return Object.fromEntries(
    Object.entries(given).filter(([name, value]) => name !== CLIENTS_OWN && value !== null)
      .map((
        [name, value],
      ) => [
        name,
        Object.hasOwn(shape, name) ? plainValue(shape[name] as z.ZodType, value) : value,
      ]),
  );
}
