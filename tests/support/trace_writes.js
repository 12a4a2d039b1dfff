// Preloaded into a command: names on stderr the file outside core/ that changes WATCHED_FOLDER.
const watched = new RegExp(`${Deno.env.get("WATCHED_FOLDER")}(/|$)`);
const changes =
  "mkdir link rename remove utime chmod symlink copyFile writeFile writeTextFile truncate open";

for (const name of changes.split(" ").flatMap((name) => [name, `${name}Sync`])) {
  const original = Deno[name];
  Deno[name] = (...args) => {
    const onlyReads = name.startsWith("open") && !args[1]?.write && !args[1]?.append;
    if (!onlyReads && args.some((arg) => watched.test(arg))) {
      const files = new Error().stack.match(/file:\S+\.ts/g);
      console.error(`written by ${files.find((file) => !file.includes("/core/"))}`);
    }
    return original(...args);
  };
}
Error.stackTraceLimit = 50;
