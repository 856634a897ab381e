BEGIN TRANSACTION;
CREATE TABLE batches (
  id TEXT PRIMARY KEY, host INTEGER NOT NULL, order_key INTEGER NOT NULL, launch INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE definitions (
  key INTEGER PRIMARY KEY, id TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL, folder TEXT NOT NULL,
  created_at REAL NOT NULL, updated_at REAL NOT NULL);
INSERT INTO "definitions" VALUES(1,'6b3917a58010988a0b31c0ac','host','{"name":"localhost","ssh":"","scheduler":"none","status":"disabled","work_base_dir":null,"mounted_work_base_dir":null,"setup":null,"max_num_jobs":null,"polling_interval":null,"min_mpi_procs":1,"max_mpi_procs":null,"min_omp_threads":1,"max_omp_threads":null,"pack":null,"host_parameters":{},"host_parameter_definitions":[]}','',1.79890371711606049539e+09,1.79890371854031586645e+09);
INSERT INTO "definitions" VALUES(2,'6b3917a58010988a0b31c0ad','simulator','{"name":"square","command":"f() { echo \"{\\\"y\\\": $(($1 * $1)), \\\"about\\\": {\\\"word\\\": \\\"$2\\\"}}\" > _output.json; [ $1 != 3 ]; }; f","pre_process_script":null,"local_pre_process_script":null,"print_version_command":"echo v1","source_dir":null,"support_mpi":false,"support_omp":false,"support_input_json":false,"parameter_definitions":[{"key":"x","type":"Integer","default":1,"description":""},{"key":"word","type":"String","default":"a","description":""}],"description":"","executable_on":[],"time_limit":null,"sequential_seed":false}','square',1.79890371713798141476e+09,1.79890371713798141476e+09);
INSERT INTO "definitions" VALUES(3,'6b3917a58010988a0b31c0ae','analyzer','{"name":"copy","command":"cp _input/_output.json .","pre_process_script":null,"local_pre_process_script":null,"print_version_command":null,"source_dir":null,"support_mpi":false,"files_to_copy":["*"],"support_omp":false,"support_input_json":true,"parameter_definitions":[],"description":"","executable_on":[],"time_limit":null,"simulator":"square","type":"on_run","auto_run":"yes","auto_run_host":null}','',1.79890371720129632953e+09,1.79890371720129632953e+09);
CREATE TABLE durations (executable INTEGER PRIMARY KEY, seconds REAL NOT NULL);
INSERT INTO "durations" VALUES(2,6.59375000000000065225e-03);
INSERT INTO "durations" VALUES(3,0.008640625);
CREATE TABLE jobs (
  executable INTEGER, set_id TEXT, id TEXT, status INTEGER NOT NULL, seed INTEGER, version TEXT, result BLOB,
  order_key INTEGER NOT NULL,
  run_id TEXT,                            -- What an analysis of a run reads.
  parameters BLOB,                        -- An analysis's own.
  basis INTEGER,                          -- A hash of the ids of the runs that an analysis of a set read.
  superseded INTEGER NOT NULL DEFAULT 0,  -- By an analysis of the same set on other runs.
  earlier TEXT,                           -- The ids of failed attempts, run together.
  losses INTEGER NOT NULL DEFAULT 0,
  launch INTEGER, scheduler_job TEXT, hostname TEXT, exit_code INTEGER, error TEXT, real_time REAL, cpu_time REAL,
  created_at REAL NOT NULL, submitted_at REAL, started_at REAL, finished_at REAL, included_at REAL,
  PRIMARY KEY (executable, set_id, id)) WITHOUT ROWID;
INSERT INTO "jobs" VALUES(2,'6b3917a58010988a0b31c0af','6b3917a58010988a0b31c0b0',3,863952256,'v1',X'000100000000000000060161',1,NULL,NULL,NULL,0,NULL,0,1,NULL,'vm',0,NULL,0.011,0.001,1.79890371724604439737e+09,1.79890371805853843687e+09,1798903718.0,1798903718.0,1.79890371815204095839e+09);
INSERT INTO "jobs" VALUES(2,'6b3917a58010988a0b31c0af','6b3917a58010988a0b31c0b1',3,1089003741,'v1',X'000100000000000000060161',1,NULL,NULL,NULL,0,NULL,0,1,NULL,'vm',0,NULL,0.001,0.001,1.79890371724604439737e+09,1.79890371805853843687e+09,1798903718.0,1798903718.0,1.79890371815204095839e+09);
INSERT INTO "jobs" VALUES(2,'6b3917a58010988a0b31c0b2','6b3917a58010988a0b31c0b3',3,461791791,'v1',X'000400000000000000060161',1,NULL,NULL,NULL,0,NULL,0,1,NULL,'vm',0,NULL,0.003,0.001,1.79890371724604439737e+09,1.79890371805853843687e+09,1798903718.0,1798903718.0,1.79890371820077419285e+09);
INSERT INTO "jobs" VALUES(2,'6b3917a58010988a0b31c0b2','6b3917a58010988a0b31c0b4',3,3020056,'v1',X'000400000000000000060161',1,NULL,NULL,NULL,0,NULL,0,1,NULL,'vm',0,NULL,0.005,0.001,1.79890371724604439737e+09,1.79890371805853843687e+09,1798903718.0,1798903718.0,1.79890371820077419285e+09);
INSERT INTO "jobs" VALUES(2,'6b3917a58010988a0b31c0b5','6b3917a58010988a0b31c0b6',4,864373519,'v1',X'000900000000000000060161',1,NULL,NULL,NULL,0,NULL,0,1,NULL,'vm',1,'the command exited with status 1',0.006,0.001,1.79890371724604439737e+09,1.79890371819168257711e+09,1798903718.0,1798903718.0,1.79890371841490221025e+09);
INSERT INTO "jobs" VALUES(2,'6b3917a58010988a0b31c0b5','6b3917a58010988a0b31c0b7',4,615140606,'v1',X'000900000000000000060161',1,NULL,NULL,NULL,0,NULL,0,1,NULL,'vm',1,'the command exited with status 1',0.004,0.001,1.79890371724604439737e+09,1.79890371819168257711e+09,1798903718.0,1798903718.0,1.79890371841490221025e+09);
INSERT INTO "jobs" VALUES(2,'6b3917a680bc2e3f3c43ea75','6b3917a680bc2e3f3c43ea76',0,1539588843,NULL,NULL,1,NULL,NULL,NULL,0,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1.79890371861431455613e+09,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(3,'6b3917a58010988a0b31c0af','6b3917a680bc2e3f3c43ea6e',3,NULL,NULL,X'000100000000000000060161',2,'6b3917a58010988a0b31c0b0',X'',NULL,0,NULL,0,2,NULL,'vm',0,NULL,0.005,0.002,1.79890371815204095839e+09,1.79890371815866565701e+09,1798903718.0,1798903718.0,1.79890371821406769748e+09);
INSERT INTO "jobs" VALUES(3,'6b3917a58010988a0b31c0af','6b3917a680bc2e3f3c43ea6f',3,NULL,NULL,X'000100000000000000060161',2,'6b3917a58010988a0b31c0b1',X'',NULL,0,NULL,0,2,NULL,'vm',0,NULL,0.018,0.002,1.79890371815204095839e+09,1.79890371815866565701e+09,1798903718.0,1798903718.0,1.79890371841490221025e+09);
INSERT INTO "jobs" VALUES(3,'6b3917a58010988a0b31c0b2','6b3917a680bc2e3f3c43ea72',3,NULL,NULL,X'000400000000000000060161',2,'6b3917a58010988a0b31c0b3',X'',NULL,0,NULL,0,2,NULL,'vm',0,NULL,0.012,0.002,1.79890371820077419285e+09,1.79890371828075766556e+09,1798903718.0,1798903718.0,1.79890371843398380277e+09);
INSERT INTO "jobs" VALUES(3,'6b3917a58010988a0b31c0b2','6b3917a680bc2e3f3c43ea73',3,NULL,NULL,X'000400000000000000060161',2,'6b3917a58010988a0b31c0b4',X'',NULL,0,NULL,0,2,NULL,'vm',0,NULL,0.007,0.002,1.79890371820077419285e+09,1.79890371828075766556e+09,1798903718.0,1798903718.0,1.79890371843398380277e+09);
CREATE TABLE launches (key INTEGER PRIMARY KEY, body TEXT NOT NULL UNIQUE);
INSERT INTO "launches" VALUES(1,'{"command":"f() { echo \"{\\\"y\\\": $(($1 * $1)), \\\"about\\\": {\\\"word\\\": \\\"$2\\\"}}\" > _output.json; [ $1 != 3 ]; }; f","pre_process_script":null,"local_pre_process_script":null,"print_version_command":"echo v1","source_dir":null,"support_mpi":false,"mpi_procs":1,"omp_threads":1,"time_limit":null,"jobs":null,"pack":null,"host_parameters":{},"host":"localhost","support_input_json":false,"parameter_count":2}');
INSERT INTO "launches" VALUES(2,'{"command":"cp _input/_output.json .","pre_process_script":null,"local_pre_process_script":null,"print_version_command":null,"source_dir":null,"support_mpi":false,"files_to_copy":["*"],"mpi_procs":1,"omp_threads":1,"time_limit":null,"jobs":null,"pack":null,"host_parameters":{},"host":"localhost","support_input_json":true,"parameter_count":0}');
CREATE TABLE orders (
  key INTEGER PRIMARY KEY AUTOINCREMENT, executable INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (executable, body));
INSERT INTO "orders" VALUES(1,2,'{"mpi_procs":null,"omp_threads":null,"time_limit":null,"jobs":null,"pack":null,"host_parameters":{},"host":1,"priority":1}');
INSERT INTO "orders" VALUES(2,3,'{"mpi_procs":null,"omp_threads":null,"time_limit":null,"jobs":null,"pack":null,"host_parameters":{},"host":1,"priority":1}');
CREATE TABLE outings (
  job TEXT PRIMARY KEY, batch TEXT NOT NULL, directory TEXT NOT NULL,
  withdrawn INTEGER NOT NULL DEFAULT 0  -- 1: stop it. 2: also erase its files.
) WITHOUT ROWID;
CREATE TABLE result_columns (
  executable INTEGER, number INTEGER, path TEXT NOT NULL, name TEXT NOT NULL, numeric INTEGER NOT NULL,
  PRIMARY KEY (executable, number), UNIQUE (executable, path), UNIQUE (executable, name)) WITHOUT ROWID;
INSERT INTO "result_columns" VALUES(2,0,'["y"]','y',1);
INSERT INTO "result_columns" VALUES(2,1,'["about","word"]','about.word',0);
INSERT INTO "result_columns" VALUES(3,0,'["y"]','y',1);
INSERT INTO "result_columns" VALUES(3,1,'["about","word"]','about.word',0);
CREATE TABLE set_tallies (simulator INTEGER PRIMARY KEY, count INTEGER NOT NULL);
INSERT INTO "set_tallies" VALUES(2,4);
CREATE TABLE sets (
  simulator INTEGER, id TEXT, parameters BLOB NOT NULL, created_at REAL NOT NULL,
  PRIMARY KEY (simulator, id)) WITHOUT ROWID;
INSERT INTO "sets" VALUES(2,'6b3917a58010988a0b31c0af',X'000100000000000000060161',1.79890371724604439737e+09);
INSERT INTO "sets" VALUES(2,'6b3917a58010988a0b31c0b2',X'000200000000000000060161',1.79890371724604439737e+09);
INSERT INTO "sets" VALUES(2,'6b3917a58010988a0b31c0b5',X'000300000000000000060161',1.79890371724604439737e+09);
INSERT INTO "sets" VALUES(2,'6b3917a680bc2e3f3c43ea75',X'000400000000000000060161',1.79890371861431455613e+09);
CREATE TABLE tallies (
  order_key INTEGER, status INTEGER, count INTEGER NOT NULL, PRIMARY KEY (order_key, status)) WITHOUT ROWID;
INSERT INTO "tallies" VALUES(1,0,1);
INSERT INTO "tallies" VALUES(1,1,0);
INSERT INTO "tallies" VALUES(1,3,4);
INSERT INTO "tallies" VALUES(1,4,2);
INSERT INTO "tallies" VALUES(2,0,0);
INSERT INTO "tallies" VALUES(2,1,0);
INSERT INTO "tallies" VALUES(2,3,4);
CREATE TABLE trash (directory TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE workspace (id TEXT NOT NULL, last_id TEXT NOT NULL, last_key INTEGER NOT NULL, location TEXT NOT NULL);
INSERT INTO "workspace" VALUES('4081388bda3ea00ae43ca6fa','6b3917a680bc2e3f3c43ea76',3,'/home/me/shoal-data/workspace.sqlite');
CREATE UNIQUE INDEX sets_by_parameters ON sets (simulator, parameters);
CREATE UNIQUE INDEX jobs_by_id ON jobs (id);
CREATE INDEX jobs_waiting ON jobs (order_key, id) WHERE status = 0;
CREATE INDEX jobs_by_run ON jobs (run_id) WHERE run_id IS NOT NULL;
CREATE INDEX outings_by_batch ON outings (batch);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('orders',2);
COMMIT;
PRAGMA user_version = 1;
