// Numbers, times and codes, in words.

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const sum = (values) => values.reduce((total, value) => total + value, 0);
const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });
export const clockTime = (time) => CLOCK.format(new Date(time));
export const latency = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

/** "no_channels" and "SetMood" become "No channels" and "Set mood". */
export function words(code) {
  const spaced = code.replace(/(?<=[a-z])(?=[A-Z])|[_.]/g, " ").toLowerCase();
  const text = spaced.replace(/\b(?:gpu|mb|url)\b/g, (letters) => letters.toUpperCase());
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function duration(seconds) {
  if (seconds < 60) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172800) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

/** A server's own emoji comes as "name:id", and its picture is on another site. */
export const emojiText = (code) => (code.includes(":") ? `:${code.split(":")[0]}:` : code);
