// Writes the console's files into the folder that its argument names. `./dev` runs it.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";

const root = import.meta.dirname;
const [, , target] = process.argv;
if (target === undefined) {
  throw new Error("usage: node bundle.ts FOLDER");
}

/** The licence of each package of which something is in the bundle. */
function noticesOf(inputs: string[]): string {
  const names = inputs.flatMap(
    (path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
  );
  const notices = [...new Set(names)].sort().map((name) => {
    const folder = join(root, "node_modules", name);
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (file === undefined) {
      throw new Error(`${name} has no licence file`);
    }
    return `${name}\n${"=".repeat(name.length)}\n\n${readFileSync(join(folder, file), "utf8")}`;
  });
  return ["Tarn's console contains these packages.", ...notices].join("\n\n");
}

const { metafile } = buildSync({
  absWorkingDir: root,
  entryPoints: ["src/main.tsx", "src/main.css"],
  outdir: resolve(target),
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome120", "firefox120", "safari17"],
  loader: { ".woff2": "dataurl" },
  banner: { js: "/*! The licences of the packages within are at /console/licenses.txt */" },
  metafile: true,
  logLevel: "warning",
});
writeFileSync(join(target, "licenses.txt"), noticesOf(Object.keys(metafile.inputs)));
for (const name of ["index.html", "icon.svg"]) {
  copyFileSync(join(root, "src", name), join(target, name));
}
