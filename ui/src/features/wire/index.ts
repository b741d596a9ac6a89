// The Wire and Code panes.

export { CodePane } from "./CodePane";
export { WirePane } from "./WirePane";
