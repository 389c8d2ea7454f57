// The report's JSON, which docs/json.md describes.
// `make schema` writes what follows from docs/report.schema.json. Edit that file.

export type Run = RunSummary &
  WorkloadSection &
  TasksSection &
  CoverageSection &
  FunctionsSection &
  RanksSection &
  CallersSection &
  InsideSection &
  LinesSection &
  LoopsSection &
  LibrariesSection &
  PackagesSection &
  ThreadsSection &
  NamedRegionsSection &
  StopsSection &
  TraceSection &
  OutsideSection &
  ResourcesSection &
  GpusSection &
  HeapSection &
  StacksSection &
  DebuggerSection &
  KernelsSection &
  TimelineSection &
  CountsSection &
  ExperimentSection &
  MpiTrafficSection &
  FileIoSection;

export interface Report {
  format: 1;
  job: Job;
  url: string | null;
  complete: boolean;
  healthy?: boolean;
  findings?: JobFinding[];
  runs: Run[];
  runs_omitted: RunsOmitted;
  steps: Step[];
  other: OtherProcesses;
  not_sampled: NotSampled[];
  not_sampled_omitted: number;
  gpus?: JobGpus | null;
  quality: JobQuality;
  notes?: Note[];
  array?: {};
}
export interface Job {
  id: number | null;
  array_job_id: number | null;
  array_task_id: number | null;
  stored_id?: number;
  cluster: string | null;
  account?: string | null;
  partition?: string | null;
  name: string | null;
  user: string | null;
  uid: number;
  mode: string | null;
  restart_count: number;
  step: number | null;
  state: string;
  ending: Ending;
  start: number;
  end: number;
  elapsed_s: number;
  nodes: number;
  cpu_s: number;
  kernel_cpu_s?: number | null;
  allocated_core_s?: number | null;
  troubled_run?: number | null;
  worst_run?: number | null;
  failure?: Failure | null;
}
export interface Ending {
  kind: string;
  code: number | null;
  text: string;
}
export interface Failure {
  program: string | null;
  step_name: string | null;
  ending: Ending;
}
export interface JobFinding {
  run: number;
  id: string;
  text: string;
  saving_s: number | null;
  saving_core_s: number;
  saving_gpu_s?: number;
}
export interface RunSummary {
  program: string;
  command: string;
  kind?: string;
  dispatcher?: boolean;
  forked: boolean;
  ranks: number;
  ranks_reported: number;
  nodes: number;
  threads: number;
  uses_mpi: boolean;
  mpi: string | null;
  mpi_library: string | null;
  number?: number;
  id?: string;
  outcome?: string;
  start: number;
  elapsed_s: number;
  net_elapsed_s?: number;
  cpu_s: number;
  other_threads_cpu_s: number;
  allocated_core_s: number | null;
  ending: Ending;
  ending_rank: number;
  failed?: boolean;
  time_s: number;
  delegated_s?: number;
  shares: Shares;
  core_wait_s: number | null;
  useful_s: Spread;
  imbalance_s: number | null;
  imbalance_pct: number | null;
  noise_s: number | null;
  noise_pct: number | null;
  efficiency: Efficiency;
  verdict: string | null;
  healthy: boolean;
  not_judged?: NotJudged[];
  findings: Finding[];
  notes?: Note[];
  quality: RunQuality;
}
export interface Shares {
  compute_pct: number | null;
  mpi_pct: number | null;
  io_pct: number | null;
  idle_pct: number | null;
}
export interface Spread {
  min: number;
  mean: number;
  max: number;
  min_rank: number;
  max_rank: number;
}
export interface Efficiency {
  load_balance_pct: number | null;
  communication_pct: number | null;
  parallel_pct: number | null;
}
export interface NotJudged {
  id: string;
  text: string;
}
export interface Finding {
  id: string;
  text: string;
  saving_s: number | null;
  saving_core_s: number | null;
  saving_gpu_s?: number;
}
export interface Note {
  label: string;
  text: string;
  routine: boolean;
}
export interface RunQuality {
  samples: number;
  blocked_samples: number;
  samples_dropped: number;
  stacks_cut: number;
  threads_not_sampled: number;
  rate_hz: number | null;
  asked_rate_hz: number;
  lowest_rate_hz: number;
  share_error_pct: number | null;
}
export interface WorkloadSection {
  workload?: string | null;
  fingerprint?: string | null;
  launches?: Launch[] | null;
  cpu_model?: string | null;
  kernel?: string | null;
  modules?: string[] | null;
  history?: History | null;
}
export interface Launch {
  start: number;
  elapsed_s: number;
  net_elapsed_s: number;
  workload: string | null;
  fingerprint: string | null;
}
export interface History {
  series: string;
  runs: number;
  before_regression?: boolean;
  typical_s: number;
  change_pct: number;
  noise_pct: number;
  verdict: string;
  function: string | null;
  library: string | null;
  function_before_s: number | null;
  function_s: number | null;
}
export interface TasksSection {
  tasks?: Tasks | null;
}
export interface Tasks {
  count: number;
  failed_count: number;
  ranks_each: number;
  at_once: number;
  shortest_s: number;
  median_s: number;
  mean_s: number;
  longest_s: number;
  straggler_count: number;
  stragglers: Straggler[];
  tail_s: number;
  tail_idle_core_s: number;
}
export interface Straggler {
  command: string;
  node: string | null;
  elapsed_s: number;
}
export interface CoverageSection {
  coverage?: Coverage;
}
export interface Coverage {
  unnamed_pct: number | null;
  unplaced_pct: number | null;
  unnamed_library: string | null;
  unnamed_cause: string | null;
  jit_adds?: string | null;
}
export interface FunctionsSection {
  groups: Group[];
  functions: FunctionRow[];
  functions_omitted: number;
}
export interface Group {
  name: string;
  share_pct: number | null;
  self_s: Spread;
  imbalance_s: number | null;
  imbalance_pct: number | null;
  noise_s: number | null;
  noise_pct: number | null;
}
export interface FunctionRow {
  name: string;
  library: string | null;
  group: string;
  share_pct: number | null;
  self_s: Spread;
  total_s: Spread;
  imbalance_s: number | null;
  imbalance_pct: number | null;
  noise_s: number | null;
  noise_pct: number | null;
  blocked_s: number;
  all_threads_cpu_s: number;
  other_threads_cpu_s: number;
  calls?: Spread | null;
  calls_exact?: boolean;
  self_by_rank_s?: number[];
}
export interface RanksSection {
  rank_rows: RankRow[];
  rank_rows_omitted: number;
}
export interface RankRow {
  rank: number;
  node: string | null;
  step: number;
  threads: number;
  processes?: number;
  elapsed_s: number;
  compute_s: number;
  mpi_s: number;
  io_s: number;
  idle_s: number;
  core_wait_s: number | null;
  blocked_s: number | null;
  cpu_s: number;
  user_s: number | null;
  system_s: number | null;
  peak_rss_kib: number | null;
  spin_s: number | null;
  read_bytes: number | null;
  written_bytes: number | null;
  cpus: string | null;
  counters: Counters | null;
  ending: Ending;
}
export interface Counters {
  events: {
    [k: string]: number;
  };
  counted_s: number | null;
  ipc: number | null;
  gflops: number | null;
}
export interface CallersSection {
  calls: Call[];
}
export interface Call {
  caller: string;
  callee: string;
  group: string;
  mean_s: number;
}
export interface InsideSection {
  inside: InnerFunction[];
  inside_omitted: number;
}
export interface InnerFunction {
  call: string;
  name: string;
  library: string | null;
  group: string;
  share_pct: number | null;
  mean_total_s: number;
  mean_self_s: number;
  callers: InnerCaller[];
}
export interface InnerCaller {
  name: string;
  mean_s: number;
}
export interface LinesSection {
  lines: Line[];
}
export interface Line {
  function: string;
  file: string | null;
  line: number | null;
  inlined: string | null;
  call_file: string | null;
  call_line: number | null;
  cpu_s: number;
  share_pct: number | null;
}
export interface LoopsSection {
  loops?: Loop[];
  vectors?: Vectors | null;
}
export interface Loop {
  function: string;
  library: string | null;
  cpu_s: number;
  share_pct: number | null;
  vector_bits: number;
  floating_point: boolean;
  file: string | null;
  line: number | null;
  last_line: number | null;
  inlined: string | null;
  call_file: string | null;
  call_line: number | null;
  address: string;
  total_pct: number | null;
  depth: number;
  innermost: boolean;
  outer: OuterLoop[];
  compiler: string | null;
  unoptimized: boolean;
}
export interface OuterLoop {
  file: string | null;
  line: number | null;
  last_line: number | null;
  inlined: string | null;
  call_file: string | null;
  call_line: number | null;
  address: string;
  total_pct: number | null;
}
export interface Vectors {
  has_decoder: boolean;
  cpu_bits: number | null;
  cpu_s: number;
  float_scalar_s: number;
  float_128_s: number;
  float_256_s: number;
  float_512_s: number;
  other_vector_s: number;
  plain_s: number;
  undecoded_s: number;
}
export interface LibrariesSection {
  libraries?: Library[];
}
export interface Library {
  name: string;
  path: string | null;
  build_id: string | null;
  content_id?: string | null;
  cpu_s: number;
}
export interface PackagesSection {
  interpreter?: Interpreter | null;
  packages?: Package[];
}
export interface Interpreter {
  language: string;
  version: string | null;
  free_threaded: boolean;
  frames_read: boolean;
}
export interface Package {
  language: string | null;
  name: string | null;
  version: string | null;
  cpu_s: number;
  import_s: number;
}
export interface ThreadsSection {
  thread_rows: ThreadRow[];
  regions: OpenMpRegion[];
  spin_core_s: number | null;
  serial_s: number | null;
}
export interface ThreadRow {
  thread: number;
  ranks: number;
  function: string | null;
  work_s: Spread;
  spin_s: number;
  blocked_s: number | null;
  core_wait_s: number | null;
}
export interface OpenMpRegion {
  function: string;
  mean_s: number;
  max_s: number;
  imbalance_s: number | null;
  imbalance_pct: number | null;
  noise_s: number | null;
  noise_pct: number | null;
}
export interface NamedRegionsSection {
  named_regions?: NamedRegion[];
  named_regions_omitted?: number;
  region_calls_dropped?: number;
  region_calls_unmatched?: number;
}
export interface NamedRegion {
  name: string;
  calls: Spread;
  total_s: Spread;
  self_s: Spread;
  share_pct: number | null;
  imbalance_s: number | null;
  imbalance_pct: number | null;
  other_threads_calls: number;
  other_threads_s: number;
}
export interface StopsSection {
  stopped_s?: Spread | null;
  stopped_cpu_s?: number | null;
}
export interface TraceSection {
  trace?: Trace | null;
}
export interface Trace {
  folder: string;
  bytes: number;
  samples: number;
  mpi_calls: number;
  messages: number;
  samples_dropped: number;
  mpi_calls_dropped: number;
  limit_bytes: number;
  limit_reached: boolean;
  problem: string | null;
  export: string | null;
}
export interface OutsideSection {
  outside?: OutsideSampling | null;
}
export interface OutsideSampling {
  processes: number;
  reason: string | null;
  share_pct: number | null;
  cure: string | null;
}
export interface ResourcesSection {
  peak_rss_kib: Spread | null;
  node_rows: NodeRow[];
  largest_node: NodeRow | null;
  io: Io;
  energy_j: number | null;
  energy_of: string | null;
  counters: Counters | null;
  ranks_counted: number;
  no_counters: string | null;
  gpu_library: string | null;
}
export interface NodeRow {
  node: string | null;
  ranks: number;
  cpus: number | null;
  peak_rss_kib: number | null;
  memory_limit_kib: number | null;
  limited_peak_kib: number | null;
  power_w: number | null;
}
export interface Io {
  read_bytes: number | null;
  written_bytes: number | null;
  calls: number | null;
  read_rate: number | null;
  write_rate: number | null;
}
export interface GpusSection {
  gpus?: RunGpus | null;
}
export interface RunGpus {
  count: number;
  held_s: number;
  busy_s: number;
  idle_s: number;
  figures: GpuFigures;
  telling: boolean;
  calls_pct: number | null;
  waits_for: GpuWait | null;
  devices: GpuDevice[];
  devices_omitted: number;
}
export interface GpuFigures {
  measured_s: number;
  busy_pct: number | null;
  sm_pct: number | null;
  tensor_pct: number | null;
  power_w: number | null;
  clock_mhz: number | null;
  slowed_pct: number | null;
  peak_kib: number | null;
  energy_j: number | null;
}
export interface GpuWait {
  function: string;
  caller: string | null;
  share_pct: number | null;
}
export interface GpuDevice {
  node: string;
  uuid: string;
  name: string;
  memory_kib: number | null;
  mig: boolean;
  allocated: boolean;
  shared: boolean;
  figures: GpuFigures;
  timeline?: GpuTimeline | null;
  used?: boolean;
  ranks?: number;
}
export interface GpuTimeline {
  busy_pct: (number | null)[];
  sm_pct: (number | null)[];
  tensor_pct: (number | null)[];
  power_w: (number | null)[];
  peak_kib: (number | null)[];
}
export interface HeapSection {
  heap?: Heap | null;
}
export interface Heap {
  ranks_unseen: number;
  unseen: string | null;
  peak_bytes?: number;
  peak_error_bytes?: number;
  rank?: number;
  peak_s?: number;
  mean_peak_bytes?: number;
  end_bytes?: number;
  growth?: HeapGrowth | null;
  history?: HeapHistory | null;
  callers: HeapCaller[];
  callers_omitted: number;
}
export interface HeapGrowth {
  rank: number;
  ranks: number;
  bytes_per_s: number;
  function: string | null;
  share_pct: number | null;
  limit_in_s: number | null;
}
export interface HeapHistory {
  rank: number;
  slice_s: number;
  live_bytes: number[];
}
export interface HeapCaller {
  function: string;
  library: string | null;
  via: string | null;
  peak_bytes: number;
  peak_error_bytes: number;
  rank: number;
  mean_peak_bytes: number;
  end_bytes: number;
}
export interface StacksSection {
  stacks: StackFrame[];
  stacks_partial: boolean;
  crash: Crash | null;
}
export interface StackFrame {
  depth: number;
  function: string;
  ranks: string;
  count: number;
}
export interface Crash {
  rank: number;
  node: string | null;
  ranks_crashed: number;
  ending: Ending;
  frames: string[];
  file: string | null;
  line: number | null;
  inlined: string | null;
  call_file: string | null;
  call_line: number | null;
}
export interface DebuggerSection {
  debugger?: Debugger | null;
}
export interface Debugger {
  rank: number;
  node: string | null;
  text: string;
  command: string | null;
}
export interface KernelsSection {
  kernels?: Kernels | null;
}
export interface Kernels {
  ranks: number;
  problem: string | null;
  kernel_s: number | null;
  nccl_s: number | null;
  copy_s: number | null;
  records_dropped: number;
  launches_unreported: number;
  rows: Kernel[];
  rows_omitted: number;
}
export interface Kernel {
  name: string;
  kind: string;
  calls: Spread;
  time_s: Spread;
  share_pct: number | null;
  bytes: number | null;
  callers: KernelCaller[];
}
export interface KernelCaller {
  function: string;
  share_pct: number | null;
}
export interface TimelineSection {
  timeline: Timeline | null;
}
export interface Timeline {
  slice_s: number;
  slices: Slice[];
}
export interface Slice {
  ranks: number;
  function: string | null;
  compute_pct: Spread | null;
  mpi_pct: Spread | null;
  io_pct: Spread | null;
  idle_pct: Spread | null;
  rss_kib: Spread | null;
  read_kib: Spread | null;
  written_kib: Spread | null;
}
export interface CountsSection {
  counts?: Counts | null;
}
export interface Counts {
  ranks_counted: number;
  nothing_named: boolean;
  too_many_named: boolean;
  functions: CountedFunction[];
  functions_omitted: number;
  not_counted: UncountedFunction[];
  not_counted_omitted: number;
}
export interface CountedFunction {
  name: string;
  library: string | null;
  group: string;
  exact: boolean;
  reason: string | null;
  text: string | null;
  calls: Spread;
  total_calls: number;
  time_s: Spread;
  calls_by_rank?: (number | null)[];
  matrix_sizes?: MatrixSize[];
  calls_of_other_sizes?: number;
}
export interface MatrixSize {
  least: number[];
  most: number[];
  calls: number;
}
export interface UncountedFunction {
  name: string;
  library: string | null;
  reason: string;
  text: string;
}
export interface ExperimentSection {
  next_experiment?: Experiment | null;
}
export interface Experiment {
  mode: string;
  functions: string | null;
  text: string;
  command: string;
}
export interface MpiTrafficSection {
  mpi_traffic?: MpiTraffic | null;
}
export interface MpiTraffic {
  not_counted: string | null;
  ranks_counted: number;
  calls: MpiCall[];
  matrix: Matrix | null;
}
export interface MpiCall {
  name: string;
  calls: Spread;
  time_s: Spread;
  bytes: Spread | null;
  total_calls: number;
  total_bytes: number | null;
  wait_s: Spread | null;
  operation_s: number | null;
  sizes: MessageSize[];
  calls_by_rank?: (number | null)[];
  time_by_rank_s?: (number | null)[];
  bytes_by_rank?: (number | null)[];
}
export interface MessageSize {
  min_bytes: number;
  max_bytes: number;
  messages: number;
}
export interface Matrix {
  ranks: number;
  ranks_per_bin: number;
  bins: number;
  cells: MatrixCell[];
  pairs: number;
  bytes: number;
  messages: number;
  within_nodes_bytes: number;
  between_nodes_bytes: number;
  unplaced_bytes: number;
}
export interface MatrixCell {
  from: number;
  to: number;
  bytes: number;
  messages: number;
}
export interface FileIoSection {
  file_io?: FileIo | null;
}
export interface FileIo {
  ranks_counted: number;
  bypassed_by?: ("library" | "system_call" | "asynchronous" | "inlined" | "wide")[];
  total: FileRow;
  files: FileRow[];
  files_omitted: number;
  other: FileRow | null;
}
export interface FileRow {
  path: string | null;
  ranks: number | null;
  opens: number;
  reads: number;
  writes: number;
  read_bytes: number;
  written_bytes: number;
  tiny_writes: number;
  read_s: number;
  write_s: number;
  other_s: number;
  time_s: number;
  read_rate: number | null;
  write_rate: number | null;
}
export interface RunsOmitted {
  count: number;
  cpu_s: number;
}
export interface Step {
  id: number;
  name: string;
  nodes: number;
  nodes_reported: number;
  nodes_final: number;
  start?: number;
  elapsed_s?: number;
  cores?: number | null;
  cpu_s?: number;
  share_pct?: number | null;
  run?: number | null;
  ending?: Ending;
}
export interface OtherProcesses {
  processes: number;
  cpu_s: number;
  unseen_cpu_s?: number;
}
export interface NotSampled {
  program: string | null;
  reason: string;
  cure?: string | null;
  processes: number;
  cpu_s: number | null;
}
export interface JobGpus {
  count: number;
  held_s: number;
  busy_s: number;
  idle_s: number;
  figures: GpuFigures;
  problem: string | null;
  problem_node: string | null;
  caution: string | null;
  slice_s: number;
  timeline: GpuTimeline;
  devices: GpuDevice[];
  devices_omitted: number;
}
export interface JobQuality {
  overhead_cpu_s: number | null;
  overhead_pct: number | null;
  ranks_missing: number;
  profiles_unreadable: number;
  profiles_failed: number;
  problem: string | null;
  problem_node: string | null;
  processes_lost: number;
  collector_restarts: number;
}
