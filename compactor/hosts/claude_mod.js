export function register(on) {
  on("session.compact", async ($, event, next) => {
    let reply;
    try {
      const [info, usage] = [await $.session.info(), await $.session.usage()];
      const stdin = JSON.stringify({ ...event, transcript_path: info.transcriptPath, window: usage.context.window });
      reply = JSON.parse((await $.process.run(hook.command, { stdin, timeoutMs: hook.timeout })).stdout);
    } catch {
      // With no reply, the app writes its own summary.
    }
    return reply ?? next(event);
  });
}
