// Line icons on a 24-point grid.

import { svg } from "./dom.js";

const PATHS = {
  servers: "M4 4h6.5v6.5H4zM13.5 4H20v6.5h-6.5zM4 13.5h6.5V20H4zM13.5 13.5H20V20h-6.5z",
  actions: "M13 3 5 13.5h6L10.5 21 19 10h-6.5z",
  decisions: "M3 12h4l2.5-7 5 14 2.5-7h4",
  settings: "M4 7h9m4 0h3M4 17h3m4 0h9M15 4.5v5M9 14.5v5",
  persona: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5c1-6.5 14-6.5 15 0",
  feeds: "M5 5a14 14 0 0 1 14 14M5 11.5a7.5 7.5 0 0 1 7.5 7.5M5.5 18.5h.01",
  playground: "M7 4h10a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-4 3.5V17a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
  host: "M4 5h16v6H4zM4 13h16v6H4zM7.5 8h.01M7.5 16h.01",
  lore: "M12 6.5C10 5 7 4.5 4 5v13c3-.5 6 0 8 1.5 2-1.5 5-2 8-1.5V5c-3-.5-6 0-8 1.5zM12 6.5v13",
  theme: "M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10z",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  warning: "M12 4 3 20h18zM12 10.5v4M12 17.2v.01",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
