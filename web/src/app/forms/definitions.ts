// The fields of each kind of definition, for its form and for the page that shows it.
import type { Option } from "../controls/inputs";
import { href } from "../router";

export type Kind = "simulator" | "analyzer" | "host" | "group";

export interface FieldSpec {
  key: string;
  label: string;
  /** By default one line of text. `place` is a host or a group. */
  type?: "code" | "script" | "markdown" | "json" | "flag" | "hosts" | "place" | "parameters" | "scheduler";
  options?: readonly Option[];
  hint?: string;
  placeholder?: string;
  required?: boolean;
}

export interface FieldGroup {
  title: string;
  fields: FieldSpec[];
  /** It starts folded. */
  isRare?: boolean;
}

const name = (hint: string): FieldSpec => ({ key: "name", label: "Name", required: true, hint });
const command = (hint: string): FieldSpec => ({ key: "command", label: "Command", type: "script", hint });
const DESCRIPTION: FieldSpec = { key: "description", label: "Description", type: "markdown", hint: "Markdown" };
const PARAMETERS: FieldGroup = {
  title: "Parameters",
  fields: [{ key: "parameter_definitions", label: "Parameters", type: "parameters" }],
};
const INPUT_JSON: FieldSpec = {
  key: "support_input_json",
  label: "Reads _input.json",
  type: "flag",
  hint: "Otherwise the parameters come as arguments",
};

const PROGRAM: FieldSpec[] = [
  { key: "executable_on", label: "Runs only on", type: "hosts", hint: "With none ticked, it runs on any host" },
  { key: "support_mpi", label: "Uses MPI", type: "flag" },
  { key: "support_omp", label: "Uses OpenMP", type: "flag" },
  { key: "time_limit", label: "Time limit", hint: "In seconds, or as in 10m or 2h" },
  { key: "source_dir", label: "Source folder", type: "code", hint: "Scripts get it as $SHOAL_SOURCE_DIR" },
  {
    key: "local_pre_process_script",
    label: "Local script",
    type: "script",
    hint: "Runs first, on the machine that has the workspace",
  },
  { key: "pre_process_script", label: "Script on the host", type: "script", hint: "Runs next, before the command" },
  {
    key: "print_version_command",
    label: "Version command",
    type: "script",
    hint: "What it prints is kept with each job",
  },
];

const AUTO_RUNS = [
  ["no", "When asked"],
  ["yes", "After every run"],
  ["first_run_only", "After a set's first run"],
] as const;

const TARGETS = [
  ["on_run", "One run"],
  ["on_parameter_set", "All runs of a set"],
] as const;

export const FORMS: Record<Kind, FieldGroup[]> = {
  simulator: [
    {
      title: "Program",
      fields: [
        name("Letters, digits and _"),
        command("For bash. It runs in a new folder, and what it writes to _output.json is the result"),
        INPUT_JSON,
        DESCRIPTION,
      ],
    },
    PARAMETERS,
    {
      title: "Hosts, scripts and seeds",
      isRare: true,
      fields: [
        ...PROGRAM,
        { key: "sequential_seed", label: "Seeds are 1, 2, 3", type: "flag" },
        { key: "deterministic", label: "Ignores its seed", type: "flag", hint: "Studies may then reuse its results" },
        {
          key: "umbridge",
          label: "UM-Bridge model",
          type: "json",
          hint: "JSON with url, model, inputs and outputs, if the simulator is a model server",
        },
      ],
    },
  ],
  analyzer: [
    {
      title: "Program",
      fields: [
        name("Letters, digits and _"),
        { key: "type", label: "Reads", options: TARGETS },
        { key: "auto_run", label: "Runs", options: AUTO_RUNS },
        { ...command("For bash. It finds the files of the runs in _input/"), required: true },
        {
          key: "files_to_copy",
          label: "Files to read",
          type: "script",
          placeholder: "*",
          hint: "One pattern on each line",
        },
        INPUT_JSON,
        DESCRIPTION,
      ],
    },
    PARAMETERS,
    {
      title: "Hosts and scripts",
      isRare: true,
      fields: [...PROGRAM, { key: "auto_run_host", label: "Runs by itself on", type: "place" }],
    },
  ],
  host: [
    {
      title: "Machine",
      fields: [
        name("What sweeps call it"),
        {
          key: "ssh",
          label: "SSH address",
          type: "code",
          placeholder: "me@login.example.org",
          hint: "Empty for the machine that has the workspace",
        },
        {
          key: "scheduler",
          label: "Scheduler",
          options: [
            ["none", "None"],
            ["slurm", "Slurm"],
            ["pbs", "PBS"],
            ["torque", "Torque"],
            ["gridengine", "Grid Engine"],
            "xsub",
          ],
        },
        {
          key: "work_base_dir",
          label: "Working folder",
          type: "code",
          hint: "Over SSH, shoal_work in the home by default",
        },
        { key: "max_num_jobs", label: "Most jobs at a time", placeholder: "Automatic" },
        {
          key: "setup",
          label: "Set-up",
          type: "script",
          placeholder: "module load gcc",
          hint: "Commands for bash that run before the jobs",
        },
      ],
    },
    {
      title: "Defaults for the scheduler",
      fields: [{ key: "host_parameters", label: "Defaults for the scheduler", type: "scheduler" }],
    },
    {
      title: "Limits and transfer",
      isRare: true,
      fields: [
        { key: "min_mpi_procs", label: "Fewest MPI processes" },
        { key: "max_mpi_procs", label: "Most MPI processes" },
        { key: "min_omp_threads", label: "Fewest OpenMP threads" },
        { key: "max_omp_threads", label: "Most OpenMP threads" },
        { key: "pack", label: "Runs in one job of the scheduler", placeholder: "Automatic" },
        { key: "polling_interval", label: "Seconds between polls", placeholder: "Automatic" },
        {
          key: "mounted_work_base_dir",
          label: "Mounted working folder",
          type: "code",
          hint: "The same folder as this machine sees it",
        },
      ],
    },
  ],
  group: [
    {
      title: "Members",
      fields: [
        name("It can stand wherever a host does"),
        { key: "hosts", label: "Hosts", type: "hosts", hint: "Each job goes to an enabled member that has room" },
      ],
    },
  ],
};

export const BLANKS = {
  simulator: { support_input_json: true, parameter_definitions: [{ key: "", type: "Float" }] },
  analyzer: { support_input_json: true, type: "on_run", auto_run: "no" },
  host: { ssh: "", scheduler: "none" },
  group: {},
};

/** The page that shows a definition. */
export function homeOf(kind: Kind, name?: string, simulator?: string): string {
  if (kind === "analyzer" && simulator) return href(["simulators", simulator, "definition"]);
  return kind === "simulator" ? href(name ? ["simulators", name] : ["simulators"]) : href(["hosts"]);
}
