// Every page of the site. The daemon serves the frame at /, /jobs/*, /staff/* and /compare.

/**
 * @typedef {object} Page
 * @property {RegExp} pattern for the path from the site's root; named groups are the view's props
 * @property {import("./components/lazy.js").Loader} load
 * @property {{label: string, path: string}} [link] in the masthead
 */

/** @type {Page[]} */
export const PAGES = [
  {
    pattern: /^$/,
    load: async () => (await import("./views/job-list.js")).JobListView,
    link: { label: "Jobs", path: "" },
  },
  {
    pattern: /^jobs\/(?<jobId>[^/]+)$/,
    load: async () => (await import("./views/job.js")).JobView,
  },
  {
    pattern: /^compare$/,
    load: async () => (await import("./views/compare/compare.js")).CompareView,
    link: { label: "Compare", path: "compare" },
  },
  {
    pattern: /^staff\/(?<view>[^/]+)$/,
    load: async () => (await import("./views/staff/frame.js")).StaffView,
    link: { label: "Across jobs", path: "staff/overview" },
  },
];
