import { basename } from "node:path";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const kebab = (name: string) => name.replace(/(?<=[a-z])[A-Z]/g, "-$&").toLowerCase();

const owners = new Map<string, string>();

/**
 * Names a class so that people and the window tests can read it: `.toolTitle` in `design.module.css` becomes
 * `design_tool-title`, and the class that is named after its module keeps that name alone.
 */
function generateScopedName(name: string, file: string) {
  const module = kebab(basename(file, ".module.css"));
  if ((owners.get(module) ?? file) !== file) throw new Error(`${file} is named like ${owners.get(module)}`);
  owners.set(module, file);
  return kebab(name) === module ? module : `${module}_${kebab(name)}`;
}

export default defineConfig({
  plugins: [react()],
  css: { modules: { generateScopedName } },
  server: { port: 5173, strictPort: true },
  build: {
    // The content policy allows no `data:` fonts.
    assetsInlineLimit: 0,
    // The page is read from the program itself, so a large chunk costs no download.
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      // A class that its module lacks would otherwise only be a warning.
      onLog(level, log, report) {
        if (log.code === "IMPORT_IS_UNDEFINED") throw new Error(log.message);
        report(level, log);
      },
    },
  },
});
