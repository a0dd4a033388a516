// Written by byleave init, which replaces this file when it is run again.
//
// Passes OpenCode's hooks on to `byleave hook`. Whatever a plugin throws blocks
// the tool, so nothing here throws but a deliberate refusal.
import { execFile } from "node:child_process";

const quiet = new Set(/* quiet tools */);

export const Byleave = async ({ client, directory }) => {
  const parents = new Map(); // of subagents' sessions
  const briefings = new Map(); // by session, as promises
  const speakers = new Map(); // by session: the agent and model last used
  const notes = new Map(); // by call: advice held until the tool has run
  const sentBack = new Set();
  const brokenOff = new Set();

  const root = (id) => (parents.has(id) ? root(parents.get(id)) : id);

  const run = (payload) =>
    new Promise((resolve) => {
      const options = { cwd: directory, timeout: 30_000, killSignal: "SIGKILL", windowsHide: true };
      const child = execFile("byleave", ["hook", "--agent", "opencode"], options, (_, stdout) => resolve(stdout));
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify(payload));
    });

  const ask = async (name, input, more) => {
    try {
      const payload = { hook_event_name: name, directory, root_session_id: root(input.sessionID), input, ...more };
      const { reason, systemMessage, hookSpecificOutput: specific } = JSON.parse(await run(payload));
      if (systemMessage) tell(systemMessage);
      return { deny: reason ?? specific?.permissionDecisionReason, advice: specific?.additionalContext };
    } catch {
      return {};
    }
  };

  const tell = async (message) => {
    try {
      await client.tui.showToast({ body: { message, variant: "warning" } });
    } catch {}
  };

  // OpenCode has no stop that can be refused, so the session is prompted again.
  const stop = async (sessionID) => {
    const again = sentBack.delete(sessionID);
    if (brokenOff.delete(sessionID) || parents.has(sessionID)) return;
    const { deny } = await ask("session.idle", { sessionID }, { stop_hook_active: again });
    if (!deny || again) return;
    sentBack.add(sessionID);
    const body = { ...speakers.get(sessionID), parts: [{ type: "text", text: deny }] };
    await client.session.promptAsync({ path: { id: sessionID }, body });
  };

  return {
    "chat.message": async ({ sessionID, agent, model }) => {
      speakers.set(sessionID, { agent, model });
      brokenOff.delete(sessionID);
    },

    // Asking at the first request, not at creation, briefs a resumed session too.
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID) return;
      if (!briefings.has(sessionID)) briefings.set(sessionID, ask("session.created", { sessionID }));
      const { advice } = await briefings.get(sessionID);
      if (advice) output.system?.push(advice);
    },

    "tool.execute.before": async (input, output) => {
      if (quiet.has(input.tool)) return;
      const { deny, advice } = await ask("PreToolUse", input, { output });
      if (deny) throw new Error(deny);
      if (advice) notes.set(input.callID, advice);
    },

    "tool.execute.after": async (input, output) => {
      if (quiet.has(input.tool)) return;
      const { advice } = await ask("PostToolUse", input);
      for (const note of [notes.get(input.callID), advice]) {
        if (!note || !output) continue;
        // An MCP tool's result is still in that protocol's form.
        if (Array.isArray(output.content)) output.content.push({ type: "text", text: note });
        else output.output += `\n\n${note}`;
      }
      notes.delete(input.callID);
    },

    event: async ({ event: { type, properties } }) => {
      try {
        const { sessionID, info } = properties;
        if (type === "session.created" && info.parentID) parents.set(info.id, info.parentID);
        if (type === "session.compacted") briefings.set(sessionID, ask(type, { sessionID }));
        if (type === "session.error") brokenOff.add(sessionID);
        if (type === "session.idle") await stop(sessionID);
      } catch {}
    },
  };
};
