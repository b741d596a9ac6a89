// An MCP server on loopback that wants OAuth, with its own authorization server. It registers any client and lets
// any user in. Unlike the official SDK's example, it also gives refresh tokens.

import { createHash, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./files";
import { mcpTide } from "./mcp";
import { json, steadyProvider } from "./provider";

export async function oauthServer() {
  // A test may change these: clearing `valid` expires the access token, and `denies` refuses the next sign-in.
  // `needs` is the scope that a call needs, and `scopes` lists what each sign-in asked for.
  const state = { valid: new Set(), issued: [], grants: [], denies: false, needs: "tides:read", scopes: [] };
  // Some servers give every client a secret, though it asked to be a public one.
  state.secret = randomUUID();
  let challenge = "";
  const routes = {
    "/.well-known/oauth-protected-resource": () =>
      json({
        resource: url,
        authorization_servers: [origin],
        scopes_supported: ["tides:read", "tides:write", "admin"],
      }),
    "/.well-known/oauth-authorization-server": () =>
      json({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      }),
    "/register": ({ body }) =>
      json({ ...JSON.parse(body), client_id: "toolroom-1", client_secret: state.secret }, 201),
    "/authorize": (_, query) => {
      challenge = query.get("code_challenge");
      state.scopes.push(query.get("scope"));
      const outcome = state.denies
        ? { error: "access_denied", error_description: "Not today" }
        : { code: "c" };
      const back = new URLSearchParams({ ...outcome, state: query.get("state") });
      return json({}, 302, { location: `${query.get("redirect_uri")}?${back}` });
    },
    "/token": ({ body, headers }) => {
      const form = new URLSearchParams(body);
      if (headers.authorization !== `Basic ${btoa(`toolroom-1:${state.secret}`)}`)
        return json({ error: "invalid_client" }, 401);
      const proof = createHash("sha256")
        .update(form.get("code_verifier") ?? "")
        .digest("base64url");
      if (proof !== challenge && form.get("refresh_token") !== state.issued.at(-1))
        return json({ error: "invalid_grant" }, 400);
      const [access, refresh] = [randomUUID(), randomUUID()];
      state.grants.push(form.get("grant_type"));
      state.issued.push(access, refresh);
      state.valid.add(`Bearer ${access}`);
      return json({ access_token: access, refresh_token: refresh, token_type: "Bearer", expires_in: 3600 });
    },
    "/mcp": ({ headers: { authorization }, body }) => {
      const metadata = `Bearer resource_metadata="${origin}/.well-known/oauth-protected-resource"`;
      if (body === "") return json({}, 405);
      if (!state.valid.has(authorization))
        return json({}, 401, { "www-authenticate": `${metadata}, scope="tides:read"` });
      const { id, method } = JSON.parse(body);
      if (method === "tools/call" && !state.scopes.at(-1).includes(state.needs))
        return json({}, 403, {
          "www-authenticate": `${metadata}, error="insufficient_scope", scope="${state.needs}"`,
        });
      if (id === undefined) return (response) => response.writeHead(202).end();
      const result = {
        initialize: {
          protocolVersion: "2025-11-25",
          capabilities: { tools: {} },
          serverInfo: { name: "Tides", version: "1" },
        },
        ping: {},
        "tools/list": { tools: [mcpTide] },
        "tools/call": { content: [{ type: "text", text: `Called with ${authorization}` }] },
      }[method];
      return json({
        jsonrpc: "2.0",
        id,
        ...(result ? { result } : { error: { code: -32601, message: "Unknown" } }),
      });
    },
  };
  const server = await steadyProvider((response, request) => {
    const { pathname, searchParams } = new URL(request.url, origin);
    (routes[pathname]?.(request, searchParams) ?? json({}, 404))(response);
  });
  const { origin } = new URL(server.url);
  const url = `${origin}/mcp`;
  return Object.assign(state, { url });
}

/** Stands in for the user's browser. With `env`, the addresses that Toolroom opens are listed by `opened`. */
export function browserStandIn() {
  const folder = scratch();
  const list = join(folder, "opened");
  writeFileSync(list, "");
  writeFileSync(join(folder, "xdg-open"), `#!/bin/sh\necho "$1" >> '${list}'\n`, { mode: 0o755 });
  return {
    env: { PATH: `${folder}:${process.env.PATH}` },
    opened: () => readFileSync(list, "utf8").split("\n").slice(0, -1),
  };
}
