import { execFile } from "node:child_process";

const KIND = "chat-compactor";

function ask(event, signal) {
  const [program, ...words] = hook.command;
  return new Promise((resolve) => {
    const options = { signal, timeout: hook.timeout, maxBuffer: Infinity };
    const { stdin } = execFile(program, words, options, (_, output) => resolve(output));
    stdin.on("error", () => {}).end(JSON.stringify(event));
  })
    .then(JSON.parse)
    .catch(() => ({})); // With no reply, the app writes its own summary.
}

export default function (pi) {
  let reply = {};
  pi.on("session_before_compact", async ({ preparation, customInstructions, signal }, { sessionManager, model }) => {
    const { firstKeptEntryId, tokensBefore } = preparation;
    const session = { transcript_path: sessionManager.getSessionFile(), leaf: sessionManager.getLeafId() };
    const wishes = { window: model?.contextWindow, instructions: customInstructions };
    reply = await ask({ ...session, ...wishes, firstKeptEntryId, tokensBefore }, signal);
    return reply.compaction && reply;
  });
  // Saved as data and not as a message, it outlasts a resume and never piles up among the kept messages.
  pi.on("session_compact", () => void (reply.addition && pi.appendEntry(KIND, reply.addition)));
  pi.on("context", ({ messages }, { sessionManager }) => {
    const last = sessionManager.getBranch().findLast((one) => one.type === "compaction" || one.customType === KIND);
    if (last?.customType !== KIND) return;
    const added = (message) => ({ ...message, summary: `${message.summary}\n\n${last.data}` });
    return { messages: messages.map((message) => (message.role === "compactionSummary" ? added(message) : message)) };
  });
}
