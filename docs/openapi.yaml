openapi: 3.1.0
info:
  title: siteprof
  version: "1"
  description: Later releases add routes, parameters and fields, and remove none. api.md tells more.
security:
  - munge: []
  - link: []
  - tokens: []
  - proxy: []

paths:
  /api/v1/uploads:
    post:
      summary: Stores one snapshot of one step on one node. Only upload_users may.
      security:
        - munge: []
      requestBody:
        description: An Upload of common/format/profile.proto, of up to 32 MiB.
        required: true
        content:
          application/x-protobuf: {}
      responses:
        "200":
          description: It is committed. `stored` is false if it, or a later one, was there already.
          content:
            application/json:
              schema:
                type: object
                properties:
                  stored: {type: boolean}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/jobs:
    get:
      summary: Lists the jobs that the asker may read, newest first.
      parameters:
        - {name: user, in: query, schema: {type: string}, description: Only this user's.}
        - {name: cluster, in: query, schema: {type: string}, description: Only this cluster's.}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}, description: At most so many.}
        - {name: before, in: query, schema: {type: integer}, description: Only those after this stored_id in the list.}
        - {name: job, in: query, schema: {type: string}, description: "Only this id: 123, which may be an array's, or 123_4."}
        - {name: program, in: query, schema: {type: string}, description: Only jobs with a run of this program.}
        - {name: account, in: query, schema: {type: string}, description: Only this account's jobs.}
        - {name: partition, in: query, schema: {type: string}, description: Only this partition's jobs.}
        - {name: name, in: query, schema: {type: string}, description: "Only jobs whose name holds this text, in any case."}
        - {name: complete, in: query, schema: {type: string, enum: ["yes", "no"]}, description: Only jobs whose profile is or is not complete.}
        - {name: state, in: query, schema: {type: string}, description: Only jobs in this state.}
        - {name: since, in: query, schema: {type: integer}, description: Only those that started at this second or later.}
        - {name: until, in: query, schema: {type: integer}, description: Only those that started before this second.}
        - {name: sort, in: query, schema: {type: string, enum: [start, cpu_s, elapsed_s], default: start}, description: The field whose largest comes first.}
      responses:
        "200":
          description: The jobs.
          content:
            application/json:
              schema:
                type: object
                properties:
                  rows: {type: array, items: {$ref: "#/components/schemas/JobRow"}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/jobs/{job}:
    get:
      summary: Gives the report of the newest such job that the asker may read, or 404.
      parameters: &one_job
        - &job {name: job, in: path, required: true, schema: {type: string, pattern: "^[0-9]+(_[0-9]+)?$"}}
        - &step {name: step, in: query, schema: {type: string}, description: "Only this step: a number, batch or interactive."}
        - &cluster {name: cluster, in: query, schema: {type: string}, description: Only a job of this cluster.}
        - &restart {name: restart, in: query, schema: {type: integer}, description: Only the attempt with this restart count.}
        - &stored_id {name: stored_id, in: query, schema: {type: integer}, description: Only this stored job.}
      responses:
        "200":
          description: The report.
          content:
            application/json:
              schema: {$ref: report.schema.json}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/profiles/{job}:
    get:
      summary: Gives the uploads behind that report, up to 200 MiB.
      parameters: *one_job
      responses:
        "200":
          description: Each is a 4-byte little-endian length and an Upload of common/format/profile.proto.
          content:
            application/octet-stream: {}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/trees/{job}:
    get:
      summary: Gives a run's call tree, or 410 once the job's uploads are deleted.
      parameters:
        - *job
        - *cluster
        - *restart
        - *stored_id
        - *step
        - &run {name: run, in: query, schema: {type: [integer, string], minimum: 1, default: 1}, description: The run's number or id in the report.}
        - {name: rank, in: query, schema: {type: integer}, description: Only this rank.}
        - {name: stacks, in: query, schema: {type: string, enum: [charged, raw], default: charged}, description: With raw also the frames inside libraries.}
        - {name: threads, in: query, schema: {type: string, enum: [main, all], default: main}, description: With all the CPU time of every thread.}
        - {name: metric, in: query, schema: {type: string, enum: [time, gpu], default: time}, description: With gpu the time of kernels and copies below the stacks that launched them.}
      responses:
        "200":
          description: The tree.
          content:
            application/json:
              schema:
                type: object
                properties:
                  start: {type: number}
                  ranks: {type: integer}
                  slice_s: {type: [number, "null"]}
                  functions: {type: array, items: {type: object, additionalProperties: true}}
                  calls:
                    type: array
                    items:
                      type: object
                      properties:
                        depth: {type: integer}
                        function: {type: integer}
                        self_s: {type: number}
                        slices_s: {type: [array, "null"], items: {type: number}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/ranks/{job}:
    get:
      summary: Gives a run's ranks against its heaviest functions, in at most 400 columns.
      parameters:
        - *job
        - *cluster
        - *restart
        - *stored_id
        - *run
        - {name: first, in: query, schema: {type: integer}, description: No lower rank.}
        - {name: last, in: query, schema: {type: integer}, description: No higher rank.}
      responses:
        "200":
          description: The map.
          content:
            application/json:
              schema:
                type: object
                properties:
                  start: {type: number}
                  columns: {type: array, items: {type: object, additionalProperties: true}}
                  functions: {type: array, items: {type: object, additionalProperties: true}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/exports/{job}:
    get:
      summary: Gives the job's stacks in another tool's format, or 410 once its uploads are deleted.
      parameters:
        - *job
        - *cluster
        - *restart
        - *stored_id
        - *step
        - {name: run, in: query, schema: {type: [integer, string], minimum: 1}, description: Only the run with this number or id.}
        - {name: format, in: query, schema: {type: string, enum: [folded, pprof], default: folded}}
      responses:
        "200":
          description: What `siteprof export` writes.
          content:
            application/octet-stream: {}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/questions/{question}:
    get:
      summary: Answers a question across the jobs that the asker may read. A parameter with x-questions is for those alone. questions.md has the rows.
      parameters:
        - name: question
          in: path
          required: true
          schema:
            type: string
            enum: [overview, programs, hotspots, libraries, packages, usage, imbalance, mpi, vectors, advice, savings, nodes, scaling, quality,
                   regressions, site-events, series]
        - {name: since, in: query, schema: {type: string}, description: "From this day on: 2026-03-01, now-7days, 30d."}
        - {name: until, in: query, schema: {type: string}, description: Up to and including this day.}
        - {name: cluster, in: query, schema: {type: string}, description: Only this cluster's jobs.}
        - {name: partition, in: query, schema: {type: string}, description: Only this partition's.}
        - {name: account, in: query, schema: {type: string}, description: Only this account's.}
        - {name: user, in: query, schema: {type: string}, description: "Only this user's, by name or uid."}
        - {name: program, in: query, schema: {type: string}, description: Only this program's runs.}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 20}, description: At most so many rows.}
        - {name: by, in: query, x-questions: [overview, quality, packages, usage, imbalance], schema: {type: string, enum: [day, week, month, all, program, user, job, run, package, version]}, description: A row for each of these. questions.md says which ones a question takes.}
        - {name: function, in: query, x-questions: [usage], schema: {type: string}, description: This function.}
        - {name: library, in: query, x-questions: [hotspots, libraries, usage], schema: {type: string}, description: "Only this library, by its file's name."}
        - {name: build_id, in: query, x-questions: [usage], schema: {type: string}, description: Only this build of the library.}
        - {name: package, in: query, x-questions: [packages], schema: {type: string}, description: "Only this package or interpreter, in any case."}
        - {name: finding, in: query, x-questions: [advice], schema: {type: string}, description: Only this finding.}
        - {name: order, in: query, x-questions: [programs, advice], schema: {type: string, enum: [cores, gpus], default: cores}, description: "By core-hours, or only the rows with GPU-hours, by those."}
        - {name: state, in: query, x-questions: [regressions, site-events], schema: {type: string, enum: [open, new, acknowledged, gone, improvement, all], default: open}, description: Only regressions in this state. The new ones are the open ones that were found within the dates.}
        - {name: series, in: query, x-questions: [regressions, series], schema: {type: string}, description: Only this series.}
      responses:
        "200":
          description: The rows, and the jobs and core-hours that they rest on.
          content:
            application/json:
              schema:
                type: object
                properties:
                  question: {type: string}
                  since: {type: [string, "null"]}
                  until: {type: [string, "null"]}
                  jobs: {type: integer}
                  core_hours: {type: number}
                  more: {type: boolean}
                  columns: {type: array, items: {type: string}}
                  rows: {type: array, items: {type: object, additionalProperties: true}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/me:
    get:
      summary: Tells who is asking, and their role.
      responses:
        "200":
          description: The asker, with the accounts that they manage.
          content:
            application/json:
              schema:
                type: object
                properties:
                  user: {type: [string, "null"]}
                  uid: {type: integer}
                  role: {type: string, enum: [staff, manager, user, job]}
                  proof: {type: string, enum: [munge, link, proxy]}
                  accounts:
                    type: array
                    items:
                      type: object
                      properties:
                        cluster: {type: string}
                        account: {type: string}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/compare:
    get:
      summary: Explains by function why a run of job b took longer or less than one of job a. regressions.md has the fields.
      parameters:
        - {name: a, in: query, required: true, schema: {type: string}, description: A job's id.}
        - {name: b, in: query, required: true, schema: {type: string}, description: Another's.}
        - {name: run_a, in: query, schema: {type: [integer, string]}, description: This run of a instead of the largest.}
        - {name: run_b, in: query, schema: {type: [integer, string]}, description: This run of b instead of the one most like a's.}
        - {name: stored_a, in: query, schema: {type: integer}, description: Only this stored job as a.}
        - {name: stored_b, in: query, schema: {type: integer}, description: Only this stored job as b.}
        - {name: cluster, in: query, schema: {type: string}, description: Only jobs of this cluster.}
      responses:
        "200":
          description: The comparison.
          content:
            application/json:
              schema:
                type: object
                properties:
                  a: {type: object, additionalProperties: true}
                  b: {type: object, additionalProperties: true}
                  comparable: {type: boolean}
                  reasons: {type: array, items: {type: string}}
                  difference_s: {type: [number, "null"]}
                  difference_pct: {type: [number, "null"]}
                  rows: {type: array, items: {type: object, additionalProperties: true}}
                  kernel_rows: {type: array, items: {type: object, additionalProperties: true}}
                  differs: {type: array, items: {type: object, additionalProperties: true}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/acknowledgements:
    post:
      summary: Marks a regression as known. Only staff may.
      parameters:
        - {name: regression, in: query, required: true, schema: {type: integer}, description: Its id.}
        - {name: note, in: query, schema: {type: string, maxLength: 500}, description: A reason that only staff see.}
        - {name: undo, in: query, schema: {type: integer, enum: [0, 1]}, description: 1 makes it open again.}
      responses:
        "200":
          description: Its new state.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: {type: integer}
                  state: {type: string, enum: [open, acknowledged, gone]}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/arrays/{job}:
    get:
      summary: Gives one report over the tasks of a job array that the asker may read, or 404.
      parameters:
        - {name: job, in: path, required: true, schema: {type: integer}}
        - *cluster
      responses:
        "200":
          description: The report, whose fields api.md describes.
          content:
            application/json:
              schema: {type: object, additionalProperties: true}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/merges/{job}:
    post:
      summary: Merges a job again from its uploads, or answers 410 once those are deleted. Only staff may.
      parameters: [*job, *cluster, *restart, *stored_id]
      responses:
        "200":
          description: It is merged.
          content:
            application/json:
              schema:
                type: object
                properties:
                  stored_id: {type: integer}
                  array_job_id: {type: [integer, "null"]}
                  array_task_id: {type: [integer, "null"]}
                  profiles_unreadable: {type: integer}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/array-merges/{job}:
    post:
      summary: Has every task of an array merged again in the background, or answers 410 once all their uploads are deleted. Only staff may.
      parameters:
        - {name: job, in: path, required: true, schema: {type: integer}}
        - *cluster
      responses:
        "200":
          description: How many tasks will be merged, and how many are left as they are for lack of uploads.
          content:
            application/json:
              schema:
                type: object
                properties:
                  tasks: {type: integer}
                  tasks_left: {type: integer}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/login:
    get:
      summary: Gives a short-lived link that opens the pages as the asker.
      security:
        - munge: []
      responses:
        "200":
          description: The link, and its end in seconds since the epoch.
          content:
            application/json:
              schema:
                type: object
                properties:
                  url: {type: string}
                  expires: {type: integer}
        default: {$ref: "#/components/responses/Refusal"}
  /api/v1/health:
    get:
      summary: Tells whether the daemon can use its database.
      security: []
      responses:
        "200":
          description: It can.
          content:
            application/json:
              schema:
                type: object
                properties:
                  status: {type: string}
                  version: {type: string}
        default: {$ref: "#/components/responses/Refusal"}
  /metrics:
    get:
      summary: Gives this daemon's metrics in Prometheus' text format.
      security: []
      responses:
        "200": {description: It holds no data of any job.}
  /:
    get:
      summary: Gives the page that lists jobs.
      security: []
      responses:
        "200": {description: It holds no data of any job.}
  /jobs/{job}:
    get:
      summary: Gives a job's page.
      security: []
      parameters:
        - {name: job, in: path, required: true, schema: {type: string, pattern: "^[0-9]+(_[0-9]+)?$"}}
      responses:
        "200": {description: It holds no data of any job.}
  /staff/{view}:
    get:
      summary: Gives a page about the whole center.
      security: []
      parameters:
        - {name: view, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: It holds no data of any job.}
  /compare:
    get:
      summary: Gives the page that compares two jobs.
      security: []
      responses:
        "200": {description: It holds no data of any job.}
  /static/{file}:
    get:
      summary: Gives one of the pages' files.
      security: []
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: It holds no data of any job.}

components:
  securitySchemes:
    munge:
      type: http
      scheme: Munge
      description: A fresh MUNGE credential whose payload is "siteprof/1 METHOD TARGET SHA256_OF_BODY".
    link:
      type: http
      scheme: bearer
      description: What follows "#login=" in a login link, or "#token=" in a report's.
    tokens:
      type: apiKey
      in: header
      name: X-Siteprof-Tokens
      description: One such token, or a login's and a report's with a comma between them.
    proxy:
      type: apiKey
      in: header
      name: X-Remote-User
      description: A user's name from the site's proxy, after its secret and a colon. It counts only on proxy_socket.
  responses:
    Refusal:
      description: A refusal or a failure. After 503, try again as Retry-After says.
      content:
        application/json:
          schema:
            type: object
            properties:
              error: {type: string}
  schemas:
    JobRow:
      type: object
      properties:
        id: {type: integer}
        stored_id: {type: integer}
        array_job_id: {type: [integer, "null"]}
        array_task_id: {type: [integer, "null"]}
        restart_count: {type: integer}
        cluster: {type: string}
        name: {type: string}
        user: {type: string}
        uid: {type: integer}
        mode: {type: string}
        account: {type: [string, "null"]}
        partition: {type: [string, "null"]}
        state: {type: [string, "null"]}
        complete: {type: [boolean, "null"]}
        start: {type: number}
        end: {type: number}
        elapsed_s: {type: [number, "null"]}
        cpu_s: {type: [number, "null"]}
        nodes: {type: [integer, "null"]}
        runs: {type: [integer, "null"]}
        program: {type: [string, "null"]}
        ranks: {type: [integer, "null"]}
        verdict: {type: [string, "null"]}
        finding: {type: [string, "null"]}
        shares: {type: [object, "null"], additionalProperties: true}
        parallel_pct: {type: [number, "null"]}
        program_failed: {type: [boolean, "null"]}
