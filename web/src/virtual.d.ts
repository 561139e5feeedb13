// The modules that vite.config.ts makes.

declare module "virtual:manual" {
  const examples: { page: string; heading: string; text: string }[];
  export default examples;
}

declare module "virtual:player" {
  const script: string;
  export default script;
}

declare module "virtual:engine" {
  const address: string;
  export default address;
}
