import { useEffect, useState } from "preact/hooks";

import { counted, formatCount } from "../../plot/format";
import { ask, post } from "../api";
import { commandLine, filled, type Request, roughCount } from "../commands";
import { Form, say } from "../controls/dialogs";
import { Check, Command, Select, TextField } from "../controls/inputs";
import { Card, sentence } from "../controls/layout";
import { href, navigate } from "../router";
import type { Simulator, Values } from "../types";
import { useDraft } from "./draft";
import { type Order, OrderFields } from "./Order";
import { itemText, ValueFields } from "./ValueFields";

interface Tally {
  sets: unknown[];
  new_sets: number;
  runs: number;
  new_runs: number;
  unchecked_hosts?: string[];
}

const TYPING_PAUSE_MS = 300;
/** A dry run holds up other changes, so larger sweeps are only estimated. */
const MAX_COUNTED = 200_000;

const DESIGNS = [
  ["", "Every combination"],
  ["lhs", "Latin hypercube"],
  ["sobol", "Sobol sequence"],
  ["random", "Random points"],
] as const;

function Count({ request, sets, runs }: { request: Request; sets: number; runs: number }) {
  const asked = JSON.stringify(request);
  const [known, setKnown] = useState<{ asked?: string; tally?: Tally; error?: string }>({});
  const isLarge = sets * Math.max(runs, 1) > MAX_COUNTED;
  useEffect(() => {
    if (isLarge) return undefined;
    let isWanted = true;
    const count = () =>
      ask<Tally>("api/sweeps", { ...request, dry_run: true }).then(
        (tally) => isWanted && setKnown({ asked, tally }),
        (error: Error) => isWanted && setKnown({ asked, error: error.message }),
      );
    const timer = setTimeout(count, known.asked ? TYPING_PAUSE_MS : 0);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [asked]);
  const { tally, error } = known;
  const figure = (count: number, noun: string, added?: number) => (
    <div>
      <b>{counted(count, noun)}</b> <small>{added === undefined ? "roughly" : `${formatCount(added)} new`}</small>
    </div>
  );
  return (
    <div class="sweep-count" role="status" aria-busy={!isLarge && known.asked !== asked}>
      {isLarge && [figure(sets, "set"), figure(sets * runs, "run")]}
      {!isLarge &&
        tally && [figure(tally.sets.length, "set", tally.new_sets), figure(tally.runs, "run", tally.new_runs)]}
      {!isLarge && error && <p class="warning">{sentence(error)}</p>}
    </div>
  );
}

/** `start` has the values that the fields begin with. */
export function SweepForm({ simulator, start }: { simulator: Simulator; start?: Values }) {
  const { name, parameter_definitions: parameters } = simulator;
  const [ranges, setRanges] = useDraft<Record<string, string>>(
    "ranges",
    start ? Object.fromEntries(parameters.map((one) => [one.key, itemText(one, start[one.key])])) : {},
  );
  const [plan, setPlan] = useDraft("plan", {
    runs: "",
    seeds: "",
    design: "",
    samples: "",
    design_seed: "",
    result: "",
    error: "",
    max_runs: "",
    budget: "",
  });
  const [sameSeeds, setSameSeeds] = useDraft("same seeds", false);
  const [sameModel, setSameModel] = useState(false);
  const [wasRefused, setWasRefused] = useState(false);
  const [order, setOrder] = useDraft<Order>("order", {});
  const field = (key: keyof typeof plan, label: string) => ({
    label,
    value: plan[key],
    onChange: (value: string) => setPlan({ ...plan, [key]: value }),
  });

  const { runs, seeds, design, samples, design_seed, result, error, max_runs, budget } = plan;
  const settings = filled({
    ranges,
    ...(design && { design, samples, design_seed }),
    runs,
    seeds,
    same_seeds: sameSeeds,
    same_model: sameModel,
    ...(result && { target_se: { [result]: error }, max_runs, budget }),
    ...order,
  });
  const request = { simulator: name, ...settings };
  const sets = design
    ? Number(samples) || 1
    : Object.values(ranges).reduce((product, list) => product * roughCount(list), 1);
  const sweep = async () => {
    const tally = await post<Tally>("api/sweeps", { ...request, check_model: true }).catch((refusal: Error) => {
      if (refusal.message.includes("--same-model")) setWasRefused(true);
      throw refusal;
    });
    const doubts = (tally.unchecked_hosts ?? []).map(
      (host) => ` ${host} did not tell whether the simulator has changed.`,
    );
    say(
      `The sweep has ${counted(tally.new_sets, "new set")} and ${counted(tally.new_runs, "new run")}.${doubts.join("")}`,
    );
    navigate(href(["simulators", name]));
  };

  return (
    <Form verb="Start the sweep" onSubmit={sweep} onCancel={() => navigate(href(["simulators", name]))}>
      <div class="two-columns">
        <div>
          <Card title="Parameters">
            <div class="stack">
              <p class="muted">
                {design ? (
                  <>
                    Give a span as <code>0:1</code> or <code>1e-3:10:log</code>, or a list as <code>a,b,c</code>.
                  </>
                ) : (
                  <>
                    Give a value, a list as <code>1,2,5</code>, or a range as <code>0:1:0.1</code>.
                  </>
                )}{" "}
                An empty field takes its default.
              </p>
              <ValueFields parameters={parameters} ranges={ranges} onChange={setRanges} />
            </div>
          </Card>
          <Card title="Runs">
            <div class="stack">
              <div class="fields">
                <TextField {...field("runs", "Runs in each set")} placeholder={result ? "10 at first" : "1"} />
                <Select {...field("design", "Points")} options={DESIGNS} />
                {design && <TextField required {...field("samples", "Number of points")} />}
                {design && (
                  <TextField
                    {...field("design_seed", "Seed of the design")}
                    placeholder="0"
                    hint="Another gives other points"
                  />
                )}
              </div>
              <details>
                <summary>Seeds and precision</summary>
                <div class="fields">
                  <TextField code {...field("seeds", "Seeds")} hint="Your own, as in 1,2,3" />
                  <Check label="The same seeds in every set" value={sameSeeds} onChange={setSameSeeds} />
                  <p class="muted whole">To add runs until a mean is precise enough, name its result.</p>
                  <TextField code {...field("result", "Result")} />
                  {result && <TextField required {...field("error", "Standard error")} hint="As in 0.01 or 2%" />}
                  {result && <TextField {...field("max_runs", "Most runs in a set")} />}
                  {result && <TextField {...field("budget", "Budget")} hint="The most runs in all sets together" />}
                </div>
              </details>
              <OrderFields executable={simulator} order={order} onChange={setOrder} />
            </div>
          </Card>
        </div>
        <div class="sticky">
          <Card title="This sweep">
            <div class="stack">
              <Count request={request} sets={sets} runs={seeds ? roughCount(seeds) : Number(runs || 1) || 0} />
              {wasRefused && (
                <Check
                  label="Same model: the change does not alter results"
                  value={sameModel}
                  onChange={setSameModel}
                />
              )}
              <Command text={commandLine(["sweep", name], settings)} />
              <small>The command does the same in a terminal. Repeating a sweep adds only what is missing.</small>
            </div>
          </Card>
        </div>
      </div>
    </Form>
  );
}
