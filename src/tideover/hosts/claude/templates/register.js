// Forwards Claude Code's usage readings and commands to tideover, and shows what comes back.
const HOOK = @HOOK@;
const RUN = @RUN@;
const FOREVER_MS = "691200000";
const WAKER_STARTS_MS = 3000;
const QUIET_WHILE_LEASED_MS = 20000;

let spent, quietUntil = 0, shown, usualStall, excused;

async function forward($, fields) {
  const payload = { session_id: await $.session.id(), project: await $.session.root(), ...fields };
  try {
    return JSON.parse((await $.process.run(HOOK, { stdin: JSON.stringify(payload) })).stdout);
  } catch {
    return {};
  }
}

async function report($, usage) {
  spent = usage.cost?.usd;
  const reply = await forward($, usage);
  quietUntil = reply.leased ? Date.now() + QUIET_WHILE_LEASED_MS : 0;
  // A subagent held before its first request would be taken for a hung one.
  await $.env.set("CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS", reply.nearLine ? FOREVER_MS : usualStall);
}

async function readBanner($) {
  const path = `${RUN}/${await $.session.id()}.banner`;
  const banner = (await $.fs.exists(path)) ? JSON.parse(await $.fs.read(path)) : {};
  return banner.expires * 1000 > Date.now() ? banner : {};
}

async function showBanner($) {
  const { text } = await readBanner($);
  if (text === shown) return;
  $.ui.status((shown = text));
  // `claude -p` would abandon held background subagents after ten minutes.
  if (text) await $.env.set("CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", "0");
}

// A response that leaves the meter where it was raises no event, but is evidence all the same.
async function confirmReading($) {
  const usage = await $.session.usage();
  if (usage.cost?.usd === spent) return;
  spent = usage.cost?.usd;
  if (Date.now() >= quietUntil) await report($, usage);
}

async function command($, e) {
  const reply = await forward($, { command: `${e.command} ${e.args}`, origin: e.origin.kind });
  const text = reply.text ?? "tideover did not answer. Run `tideover doctor`.";
  if (!reply.midTurn) return { text, isTextDisplayOnly: true };
  // The client would keep an answer back until the turn ends, which may be hours away.
  for (const line of text.split("\n")) await $.ui.log(line);
  return {};
}

// At the wall the client opens a menu, behind which nothing can wake it. Asked for again, the menu opens.
async function limitMenu($, e, next) {
  for (let waited = 0; waited < WAKER_STARTS_MS; waited += 250) {
    const { text, waker } = await readBanner($).catch(() => ({}));
    if (waker && waker === excused) break;
    if (waker) return (excused = waker), { text: `${text} /${e.command} has other choices.`, isTextDisplayOnly: true };
    await $.clock.sleep(250);
  }
  return next(e);
}

export function register(on) {
  on("session.start", async ($, e, next) => {
    usualStall = await $.env.get("CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS");
    $.clock.every(1000, () => Promise.allSettled([showBanner($), confirmReading($)]));
    for (const [name, description, argumentHint] of [
      ["tideover", "Show usage, or release this session from the guard", "[release | guard]"],
      ["budget", "Show usage and how long it will last"],
      ["budget-skip", "Lift the pause line for this project for a while"],
    ]) {
      await $.command.register({ name, description, argumentHint, immediate: true }).catch(() => {});
    }
    return next(e);
  });
  on("session.measure", async ($, e, next) => (await report($, e), next(e)));
  // Command hooks are not told whether a person or a timer sent a prompt.
  on("prompt.submit", async ($, e, next) => (await $.env.set("TIDEOVER_PROMPT_ORIGIN", e.origin.kind), next(e)));
  on("command.run", { command: "tideover" }, command);
  on("command.run", { command: "rate-limit-options" }, limitMenu);
  on("command.run", { command: "budget" }, command);
  on("command.run", { command: "budget-skip" }, command);
}
