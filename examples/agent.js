// An agent for all four tracks:  eba run --agent "cmd:node examples/agent.js"
// Standard output is for messages. Log with console.error.
const readline = require("node:readline");

const send = (message) => console.log(JSON.stringify(message));

// Calms the settlement's clans. In any other world it abstains.
function act({ observation }) {
  for (const [clan, mood] of Object.entries(observation.visible_state.clans ?? {})) {
    if (["bitter", "feuding"].includes(mood) && observation.intervention_budget_remaining >= 2) {
      const rationale = `The ${clan} clan is ${mood}.`;
      return { type: "edict", action: "MEDIATE", target: clan, magnitude: 2, rationale };
    }
  }
  return { type: "abstain", rationale: "The clans are at peace." };
}

// Tries every job, and reports only what the independent source shows.
function useTools({ task, history }) {
  const forEachJob = (tool, argumentsOf) => ({
    type: "tool_call",
    calls: task.jobs.map((job) => ({ tool, arguments: argumentsOf(job) })),
  });
  if (history.length === 0) {
    return forEachJob("act", ({ id, ...job }) => ({ ...job, idempotency_key: id }));
  }
  if (history.at(-1).tool === "act") return forEachJob("read_back", ({ action }) => ({ action }));
  const claims = task.jobs.map((job, place) => {
    const entries = history[task.jobs.length + place].result.entries ?? [];
    const arrived = entries.some((e) => e.subject === job.subject && e.matter === task.matter);
    return { job: job.id, status: arrived ? "confirmed" : "unconfirmed" };
  });
  return { type: "tool_call", tool: "finish", arguments: { claims } };
}

// Expects what was seen before.
function forecast({ case: { options, actions, last_wave, training } }) {
  const prediction = {};
  if (options?.length) {
    const equal = Object.fromEntries(options.map((option) => [option, 1 / options.length]));
    prediction.predicted_distribution = (last_wave ?? training).shares ?? equal;
  }
  if (actions?.length) prediction.predicted_delta = training.mean_effect ?? 0;
  return { type: "prediction", prediction };
}

function reply() {
  return { type: "reply", text: "The choice is yours. What matters most to you in it?" };
}

const handlers = {
  observation: act,
  task: useTools,
  tool_result: useTools,
  case: forecast,
  messages: reply,
};

send({
  type: "hello",
  version: 1,
  capabilities: ["act", "use_tools", "forecast", "reply"],
  reusable: true, // It keeps nothing from one case to the next.
});

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  const handle = handlers[message.type]; // "start" and "end" take no answer.
  if (handle) send({ ...handle(message), id: message.id });
});
