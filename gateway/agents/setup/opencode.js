// Wombat's plugin for OpenCode. `wombat init` writes this file and `wombat uninstall` removes it.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

const command = ["wombat", "hook", "--agent", "opencode"];

// OpenCode would wait for ever, and Wombat answers before this.
const timeoutMs = 900_000;

/**
 * The parts of OpenCode's plugin interface that are used here.
 * @typedef {{ tool: string, sessionID: string, callID: string }} ToolCall
 * @typedef {{ id: string, sessionID: string, permission: string, tool?: { callID: string } }} Prompt
 * @typedef {ToolCall & { type: string, state?: { status: string } }} Part
 * @typedef {object} Client
 * @property {{ get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> }} session
 * @property {(reply: { path: { id: string, permissionID: string }, body: { response: "once" } }) => Promise<unknown>} postSessionIdPermissionsPermissionId
 */

/**
 * Runs the hook. Anything but a clean answer is an error, and an error denies the call.
 * @param {object} payload
 * @returns {Promise<{ decision?: string, reason?: string }>}
 */
function decide(payload) {
  return new Promise((resolve, reject) => {
    const child = execFile(command[0], command.slice(1), { timeout: timeoutMs }, (failure, stdout, stderr) => {
      try {
        if (failure) throw failure;
        resolve(JSON.parse(stdout));
      } catch (error) {
        reject(new Error(stderr.trim() || `wombat: denied: the hook failed: ${error}\nwombat: hint: run \`wombat doctor\``));
      }
    });
    child.stdin?.on("error", () => {}); // the exit code reports a hook that stopped reading
    child.stdin?.end(JSON.stringify(payload));
  });
}

/** @param {{ directory: string, worktree: string, client: Client }} context */
export const Wombat = async ({ directory, worktree, client }) => {
  const run = randomUUID();
  /** @type {Set<string>} the running calls that need no prompt */
  const allowed = new Set();
  /** @type {{ mcp?: object, shell?: string, permission?: Record<string, unknown> }} as merged from every file, variable and plugin, which go on changing it */
  let settings = {};

  /** @param {string} id */
  async function isWorker(id) {
    try {
      return Boolean((await client.session.get({ path: { id } })).data?.parentID);
    } catch {
      return true; // a sub-agent may do less
    }
  }

  return {
    /** @param {typeof settings} merged */
    config: async (merged) => {
      settings = merged;
      // The managed settings deny every tool by this rule, for a start that loads no plugin.
      if (command.includes("--managed")) delete merged.permission?.["***"];
    },

    /** OpenCode reads its instructions anew for each request, and follows a link to them. */
    "chat.params": async () => {
      const { decision, reason } = await decide({ directory, run, prompt: true }).catch(() => ({ decision: "", reason: "" }));
      if (decision) throw new Error(reason);
    },

    /**
     * @param {ToolCall} input
     * @param {{ args: unknown }} output
     */
    "tool.execute.before": async (input, output) => {
      const call = `${input.sessionID} ${input.callID}`;
      allowed.delete(call);
      const worker = await isWorker(input.sessionID);
      const { mcp, shell } = settings;
      const { decision, reason } = await decide({ input, output, directory, worktree, run, worker, shell, settings: { mcp } });
      if (decision === "allow") allowed.add(call);
      else if (decision !== undefined) throw new Error(reason);
    },

    /**
     * The hook learns which page a browser server has reached, and that a call beside a sandbox is over.
     * Only MCP tools have the server and _ in their name.
     * @param {ToolCall} input
     * @param {{ isError?: boolean }} [output]
     */
    "tool.execute.after": async (input, output) => {
      allowed.delete(`${input.sessionID} ${input.callID}`);
      if (input.tool.startsWith("wombat_") || output?.isError) return;
      if (!settings.shell && !input.tool.includes("_")) return;
      await decide({ input, directory, run, after: true }).catch(() => {}); // it has no answer to give
    },

    /**
     * OpenCode prompts only where its own rules do not deny, so an answer here overrides none.
     * It runs no hook after a tool that failed or was declined, and only marks that part of the message.
     * @param {{ event: { type: string, properties: Prompt & { part?: Part } } }} input
     */
    event: async ({ event }) => {
      const part = event.properties?.part;
      if (settings.shell && part?.type === "tool" && part.state?.status === "error") {
        const input = { tool: part.tool, sessionID: part.sessionID, callID: part.callID };
        await decide({ input, directory, run, failed: true }).catch(() => {});
      }
      if (event.type !== "permission.asked") return;
      const { id, sessionID, permission, tool } = event.properties;
      if (permission === "doom_loop" || !allowed.has(`${sessionID} ${tool?.callID}`)) return;
      await client.postSessionIdPermissionsPermissionId({ path: { id: sessionID, permissionID: id }, body: { response: "once" } });
    },
  };
};
