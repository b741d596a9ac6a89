// MCP servers, their traffic, and serving the project to an agent.

export { LiveCalls } from "./LiveCalls";
export { OnServer } from "./OnServer";
export { ServersDialog } from "./ServersDialog";
export { ServeDialog } from "./Serving";
export { Traffic, TrafficPicker } from "./Traffic";
