export const REPORT_STYLE = `
header { background: var(--ink); color: #fff; padding: 36px 0 30px; }
header > *, main { max-width: 1000px; margin: 0 auto; padding: 0 28px; overflow-wrap: anywhere; }
header p { color: #b9c4d4; }
h1 { font-size: 28px; line-height: 1.25; font-weight: 650; margin-block: 2px 6px; }
h2 { font-size: 20px; font-weight: 650; margin: 0 0 2px; }
h3 { font-size: 15px; font-weight: 650; margin: 0; }
main { padding-bottom: 64px; }
section { margin-top: 44px; }
figure { margin: 0; min-width: 0; break-inside: avoid; }
section > figure { margin-top: 24px; }
.caption, figcaption { color: var(--muted); font-size: 13.5px; margin: 0 0 12px; }
.notes { margin: 28px 0 0; padding: 12px 18px; list-style: none; background: #fff7e3; border-left: 4px solid #e69f00; }
.notes li + li { margin-top: 4px; }

.scroll { overflow-x: auto; overflow-wrap: normal; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 12px; text-align: right; white-space: nowrap; }
th { font-weight: 600; }
.words { text-align: left; }
.strong { font-weight: 700; }
.scores { min-width: min(100%, 480px); border-block: 2px solid var(--ink); }
.scores.bounded { width: 100%; }
.scores thead { border-bottom: 1px solid var(--ink); }
.scores tbody tr + tr { border-top: 1px solid var(--line); }
.scores tbody tr:hover { background: var(--wash); }
.scores th[colspan] { text-align: center; padding-bottom: 0; }
.scores th[colspan] span { display: block; border-bottom: 1px solid #aab3c1; padding-bottom: 3px; }
.scores td small { display: inline-block; min-width: 7.4em; margin-left: 5px; text-align: left; color: var(--muted); font-size: 12px; font-weight: 400; }
.scores td.ranged { padding-right: calc(17px + 7.4 * 12px); }
.scores th.ranged { padding-right: 56px; }
.scores.stacked .ranged { padding-right: 12px; }
.scores.stacked td { vertical-align: top; }
.scores.stacked td small { display: block; text-align: right; line-height: 1.1; }
.scores td.words { white-space: normal; }

.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 400px), 1fr)); gap: 24px 40px; margin-top: 12px; }
.plot { max-width: 100%; height: auto; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; list-style: none; margin: 0; padding: 0; font-size: 13.5px; }
.legend i { display: inline-block; width: 11px; height: 11px; border-radius: 50%; margin-right: 6px; }

.matrix { font-size: 11.5px; }
.matrix th, .matrix td { padding: 4px 3px; min-width: 34px; text-align: center; border: 1px solid var(--paper); }
.matrix th { font-weight: 400; vertical-align: bottom; }
.matrix.small { font-size: 13px; }
.matrix.small th, .matrix.small td { padding: 8px 4px; min-width: 62px; }
.matrix.turned th span { display: inline-block; writing-mode: vertical-rl; rotate: 180deg; }
.matrix td.words { text-align: right; padding-right: 8px; }
.matrix tr > :last-child { color: var(--muted); }

.modes, .components { display: grid; gap: 4px 10px; text-align: center; }
.modes { grid-template-columns: repeat(auto-fill, minmax(240px, 1fr)); }
.components { grid-template-columns: repeat(auto-fill, minmax(84px, 1fr)); }
.modes svg { max-height: 240px; }
.modes svg, .components img { display: block; width: 100%; border-radius: 4px; background: var(--wash); }
.modes figcaption, .components figcaption { font-size: 12.5px; color: var(--ink); margin-top: 3px; }
figcaption small { display: block; color: var(--muted); font-size: inherit; }
.modes path { fill: none; stroke-width: 0.6; stroke-linecap: round; stroke-linejoin: round; }
.mean { stroke: #aab3c1; }
.minus { stroke: #0072b2; }
.plus { stroke: #d55e00; }

dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 6px 24px; }
dt { color: var(--muted); }
dd { margin: 0; }
pre { background: var(--wash); padding: 12px 16px; overflow-x: auto; }
summary { cursor: pointer; color: var(--accent); }
@media print { * { print-color-adjust: exact; } }
`;
