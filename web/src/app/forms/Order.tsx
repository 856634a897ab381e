import { apiPath, useQuery } from "../api";
import { Select, TextField } from "../controls/inputs";
import type { Executable, Group, Host, List } from "../types";

/** Where and how jobs run. What is absent or empty is left to the server. */
export type Order = Partial<
  Record<"host" | "jobs" | "priority" | "time_limit" | "mpi_procs" | "omp_threads" | "pack", string>
> & {
  host_parameters?: Record<string, string>;
};

export const useHosts = () => useQuery<List<Host>>("api/hosts", {}, { on: "never" }).data?.items ?? [];
export const useGroups = () => useQuery<List<Group>>("api/groups", {}, { on: "never" }).data?.items ?? [];

export const useExecutable = (simulator: string, analyzer?: string) =>
  useQuery<Executable>(
    analyzer ? apiPath("analyzers", analyzer) : apiPath("simulators", simulator),
    { simulator: analyzer && simulator, versions: false },
    { on: "never" },
  ).data;

interface HostProps {
  host: Host;
  values: Record<string, string>;
  /** What an empty field stands for. */
  usual?: Record<string, string>;
  onChange: (values: Record<string, string>) => void;
}

export function HostParameters({ host, values, usual, onChange }: HostProps) {
  return host.host_parameter_definitions?.map(({ key, default: fallback, description, options }) => {
    const field = {
      label: key,
      hint: description,
      value: values[key] ?? "",
      onChange: (value: string) => onChange({ ...values, [key]: value }),
    };
    const empty = usual?.[key] ?? fallback;
    return options.length > 0 ? (
      <Select key={key} {...field} options={[["", `Default (${empty})`], ...options]} />
    ) : (
      <TextField key={key} {...field} placeholder={empty} />
    );
  });
}

interface Props {
  executable?: Executable;
  order: Order;
  onChange: (order: Order) => void;
  /** The jobs exist, and keep what is left empty. */
  amends?: boolean;
}

export function OrderFields({ executable, order, onChange, amends }: Props) {
  const allowed = executable?.executable_on ?? [];
  const hosts = useHosts().filter(({ name }) => allowed.length === 0 || allowed.includes(name));
  const groups = useGroups().filter((group) => hosts.some(({ name }) => group.hosts.includes(name)));
  const usual = amends ? undefined : executable?.auto_run_host || (allowed[0] ?? "localhost");
  const host = hosts.find(({ name }) => name === (order.host || usual));
  const field = (key: Exclude<keyof Order, "host_parameters">, label: string) => ({
    label,
    value: order[key] ?? "",
    onChange: (value: string) => onChange({ ...order, [key]: value }),
  });
  const places = [
    ["", usual ? `Default (${usual})` : "As before"] as const,
    ...hosts.map(({ name, status }) => [name, status === "disabled" ? `${name} (disabled)` : name] as const),
    ...groups.map(({ name }) => [name, `${name} (group)`] as const),
  ];
  return (
    <>
      <div class="fields">
        <Select
          {...field("host", "Host")}
          options={places}
          onChange={(name) => onChange({ ...order, host: name, host_parameters: {} })}
        />
        <TextField {...field("jobs", "At a time")} placeholder={amends ? "As before" : "As many as fit"} />
        {executable?.support_mpi && <TextField {...field("mpi_procs", "MPI processes")} />}
        {executable?.support_omp && <TextField {...field("omp_threads", "OpenMP threads")} />}
      </div>
      <details>
        <summary>Priority, limits and the scheduler</summary>
        <div class="fields">
          <Select
            {...field("priority", "Priority")}
            options={[["", amends ? "As before" : "Default"], "high", "normal", "low"]}
          />
          <TextField {...field("time_limit", "Time limit")} hint="For each job, as in 90s, 10m or 2h" />
          {host?.scheduler !== "none" && (
            <TextField {...field("pack", "Runs in one job of the scheduler")} placeholder="Automatic" />
          )}
          {host && (
            <HostParameters
              host={host}
              usual={host.host_parameters}
              values={order.host_parameters ?? {}}
              onChange={(values) => onChange({ ...order, host_parameters: values })}
            />
          )}
        </div>
      </details>
    </>
  );
}
