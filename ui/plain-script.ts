// WebKit parses a module twice, once for its imports and once to run it. So the first page is served as a plain
// script, and the chunks that load later get its exports from a module that only passes them on.

import { build, type Plugin, type Rolldown } from "vite";

const SCRIPT = "assets/first-page.js";
const GLOBAL = "firstPage";

export const plainScript = (): Plugin => ({
  name: "plain-script",
  apply: "build",
  transformIndexHtml: {
    order: "post",
    handler: (html) => html.replace(/<script type="module".*/, `<script defer src="/${SCRIPT}"></script>`),
  },
  generateBundle: {
    order: "post",
    async handler(_, bundle) {
      const page = Object.values(bundle).find((file) => file.type === "chunk" && file.isEntry);
      if (page?.type !== "chunk" || page.imports.length > 0)
        return this.error("The first page is not one chunk");
      this.emitFile({ type: "asset", fileName: SCRIPT, source: await asScript(page) });
      page.code = `export const { ${page.exports.join(", ")} } = ${GLOBAL};`;
    },
  },
});

async function asScript(page: Rolldown.OutputChunk) {
  const built = await build({
    configFile: false,
    logLevel: "error",
    build: {
      write: false,
      lib: { entry: "page", formats: ["iife"], name: GLOBAL },
      // WebKit reads ASCII faster.
      rolldownOptions: { output: { strict: true, charset: "ascii" } },
    },
    plugins: [
      {
        name: "chunks",
        enforce: "pre",
        resolveId: (id) => ({ id, external: id.startsWith("./") }),
        load: () => page.code,
      },
    ],
  });
  return (built as [Rolldown.RolldownOutput])[0].output[0].code;
}
