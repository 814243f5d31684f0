import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { packagePath } from '../../core/package.js';
import type { Detection } from '../../pipeline/detection/detection.js';
import { type Html, html, jsonScript, page } from '../html.js';
import { DATA_ID } from './data.js';
import { gatherReviewData, type ReviewOptions } from './gather.js';

const PLAYER = html`<section id="player" aria-label="Recording">
  <div id="screen">
    <video id="video" preload="auto" playsinline></video>
    <canvas id="points"></canvas>
    <div id="caption"></div>
    <div id="advice" hidden>
      <h2 id="problem"></h2>
      <p id="moved">If it has moved, choose it here.</p>
      <p>This command makes a copy that a browser plays, with the same times. Run it, then choose the copy.</p>
      <pre id="convert"></pre>
      <button id="choose" class="primary">Choose the recording…</button> <button id="dismiss">Go on without</button>
    </div>
  </div>
  <div class="bar">
    <button id="play" class="primary" disabled>Play</button>
    <span id="clock"></span>
    <select id="speed" aria-label="Speed">
      ${[0.5, 0.75, 1, 1.5, 2].map((rate) => html`<option value="${rate}" ${rate === 1 && 'selected'}>${rate}×</option>`)}
    </select>
    <label id="points-option"><input type="checkbox" id="show-points" checked> Points</label>
    <span class="gap"></span>
    <button id="rechoose">Other file…</button>
    <input type="file" id="media-file" hidden>
  </div>
</section>`;

const SIDE = html`<aside>
  <section id="event" aria-label="Selected event"></section>
  <section id="people">
    <h2>People <small>Counts, and rates a minute. Equal names merge.</small></h2>
    <table id="counts"></table>
    <button id="add-person">Add a person</button>
    <div id="naming" hidden><small>For the same names in every output, give <code>detect</code>:</small><pre id="options"></pre></div>
  </section>
</aside>`;

const KEYS = html`<section id="keys" aria-label="Keys"><h2>Keys</h2><dl id="guide"></dl></section>`;

const TIMELINE = html`<section id="timeline" aria-label="Timeline">
  <div id="tools">
    <div><button id="zoom-out" aria-label="Zoom out">−</button><button id="zoom-in" aria-label="Zoom in">+</button><button id="zoom-all">All</button></div>
    <small><i></i> reviewed time</small>
  </div>
  <canvas id="ruler"></canvas>
  <div id="scroller"><div id="heads"></div><canvas id="lanes"></canvas></div>
  <div id="playhead"></div>
</section>`;

const EXPORT = html`<dialog id="export-dialog">
  <h2>Export</h2>
  <p id="export-summary"></p>
  <p class="muted">Time counts as reviewed once you have played it or marked it, except under an undecided event. There,
    whatever you did not accept or add is taken as no event. All other time is marked <code>ignore</code>.</p>
  <label>The recording's folder, so that the CSV finds it from anywhere <input id="folder" spellcheck="false"></label>
  <small>To adapt the bundled model to the corpus CSV:</small>
  <pre id="train"></pre>
  <p><button id="save-corpus" class="primary">Corpus CSV</button> <button id="save-textgrid">TextGrid of accepted events</button></p>
  <p class="muted">Edits are kept in this browser. To carry them to another, or to keep a copy:</p>
  <form method="dialog" class="bar">
    <button type="button" id="save-edits">Save edits</button><button type="button" id="load-edits">Load edits…</button>
    <button type="button" id="forget">Start over</button>
    <span class="gap"></span><button>Close</button>
  </form>
  <input type="file" id="edits-file" accept=".json" hidden>
</dialog>`;

function header(title: string, notes: readonly string[]): Html {
  return html`<header>
  <div class="bar">
    <h1>${title}</h1>
    <span class="gap"></span>
    <span id="progress"></span>
    <button id="toggle-keys">Keys</button><button id="undo">Undo</button><button id="redo">Redo</button><button id="export" class="primary">Export…</button>
  </div>
  ${notes.map((note) => html`<p class="note">${note}</p>`)}
  <p id="notice" class="note" role="status" hidden></p>
</header>`;
}

/** One self-contained page on which a person checks and corrects a detection. It links to the recording. */
export async function reviewPage(detection: Detection, options: ReviewOptions): Promise<string> {
  const title = basename(resolve(detection.input));
  const data = jsonScript(DATA_ID, await gatherReviewData(detection, options));
  const built = (name: string): string => readFileSync(packagePath('dist', 'review', name), 'utf8');
  return page({
    title: `${title} · vocalburst review`,
    body: html`${header(title, detection.notes)}<main><div id="work">${PLAYER}${SIDE}${TIMELINE}</div>${KEYS}</main>${EXPORT}${data}`,
    style: built('style.css'),
    script: built('main.js'),
  });
}
