// Classes are imported with `import * as css`, so that the build fails on one that its module lacks.
declare module "*.module.css" {
  const classes: Record<string, string>;
  export = classes;
}

declare module "*.css";
