// Preloaded into a command: after SIGUSR2, asking for the terminal's size throws, as a bug would.
Deno.addSignalListener("SIGUSR2", () => {
  Deno.consoleSize = () => {
    throw new TypeError("a planted bug");
  };
});
