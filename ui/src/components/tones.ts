import type { Tone } from "../ipc/bindings";

export const TONES: Record<Tone, { name: string; about: string }> = {
  preamble: {
    name: "Hidden preamble",
    about:
      "Instructions that the provider adds once when there are tools. They are billed, and not in the body.",
  },
  system: { name: "System", about: "The system prompt." },
  tools: { name: "Tools", about: "Every tool that is switched on, sent again with each request." },
  output: { name: "Output format", about: "The schema for the answer." },
  user: { name: "You", about: "Your messages." },
  model: { name: "Model", about: "The model's text and calls, sent back to it." },
  results: { name: "Results", about: "Every result so far." },
  framing: { name: "Framing", about: "Markers between the turns. They are not in the body." },
  unexplained: { name: "Unexplained", about: "The provider's count, less our estimate of the same request." },
};
