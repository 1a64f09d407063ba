// What every page is made of. Texts enter the document only as text nodes.
'use strict';

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child !== null));
  return node;
}

function toneOf(word) {
  if (['runs', 'jit', 'yes'].includes(word)) return 'good';
  if (['partial', 'unknown', 'warning'].includes(word)) return 'warn';
  return ['no-gpu-code', 'note'].includes(word) ? 'faint' : 'bad';
}

function chip(word) {
  return word ? element('span', `chip ${toneOf(word)}`, word) : null;
}

function counted(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

function sizeText(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 3);
  return `${+ (bytes / 1024 ** power).toFixed(1)} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups];
}

function gpuTitle(target) {
  const driver =
      target.machine && target.driver_cuda ? `, driver for CUDA ${target.driver_cuda}` : '';
  return (target.name || target.arch).replace(/^NVIDIA /, '') + driver;
}

function nameList(names) {
  if (names.length <= 6) return names.join(', ');
  const summary =
      element('span', '', `${names.slice(0, 3).join(', ')} and ${names.length - 3} more`);
  return element('details', '', element('summary', '', summary), names.slice(3).join(', '));
}

// A column has a `title`, a function `value` of a row, and perhaps `className` and a function
// `cell`.
function table(columns, rows) {
  const rowsAtOnce = 200;
  const body = element('tbody');
  const more = element('button');
  let ordered = rows;
  const showMore = () => {
    for (const row of ordered.slice(body.rows.length, body.rows.length + rowsAtOnce)) {
      const cell = (column) =>
          element('td', column.className, (column.cell ?? column.value)(row) ?? '\u2013');
      body.append(element('tr', '', ...columns.map(cell)));
    }
    more.hidden = body.rows.length === rows.length;
    more.textContent = `Show more (${body.rows.length} of ${rows.length.toLocaleString('en')})`;
  };
  const headings =
      columns.map((column) => element('th', column.className, element('button', '', column.title)));
  const sortBy = (column, heading) => {
    const isNumber = column.className === 'number';
    const descends = heading.ariaSort ? heading.ariaSort === 'ascending' : isNumber;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = descends ? 'descending' : 'ascending';
    const key = (row) => column.value(row) ?? (isNumber ? -1 : '');
    const compare = (a, b) => (key(a) > key(b)) - (key(a) < key(b));
    ordered = [...rows].sort((a, b) => descends ? compare(b, a) : compare(a, b));
    body.replaceChildren();
    showMore();
  };
  headings.forEach(
      (heading, i) => heading.addEventListener('click', () => sortBy(columns[i], heading)));
  more.addEventListener('click', showMore);
  showMore();
  const head = element('thead', '', element('tr', '', ...headings));
  return element(
      'div', '', element('div', 'scrolls', element('table', '', head, body)),
      element('p', '', more));
}

// `entries` are pairs of a label and a number.
function barChart(title, entries, text = (number) => number.toLocaleString('en')) {
  const largest = entries.reduce((most, [, number]) => Math.max(most, number), 1);
  const cells = entries.flatMap(([label, number]) => {
    const bar = element('div', number > 0 ? 'bar' : '');
    bar.style.width = `${100 * number / largest}%`;
    return [
      element('span', '', label), element('div', '', bar), element('span', 'number', text(number))
    ];
  });
  const content =
      entries.length ? element('div', 'bars', ...cells) : element('p', 'faint', 'Not known');
  return element('section', 'chart', element('h3', '', title), content);
}

function section(title, ...content) {
  return element('section', '', element('h2', '', title), ...content);
}

function withCode(text) {
  return text.split('`').map((piece, i) => i % 2 ? element('code', '', piece) : piece);
}

function findingsSection(findings) {
  const card = (finding) => element(
      'div', 'finding',
      element('p', '', chip(finding.severity), ' ', element('span', 'faint', finding.code)),
      element('p', '', ...withCode(finding.message)),
      finding.fix ? element('p', '', element('strong', '', 'Fix: '), ...withCode(finding.fix)) :
                    null);
  const ordered = ['error', 'warning', 'note'].flatMap(
      (severity) => findings.filter((finding) => finding.severity === severity));
  return findings.length ? section('Causes and fixes', ...ordered.map(card)) : null;
}

function answerText(target) {
  const without = target.without.length ? `, without ${target.without.join(', ')}` : '';
  switch (target.verdict) {
    case 'runs': return `Yes${without}`;
    case 'jit': return `Yes, once the driver has compiled its PTX${without}`;
    case 'no-gpu-code': return 'There is no GPU code to run';
    default:
      return `${{partial: 'Partly', fails: 'No', unknown: 'Cannot tell'}[target.verdict]}: ${
          target.reason}`;
  }
}

function answersSection(targets) {
  const columns = [
    {title: 'GPU', value: gpuTitle},
    {title: 'Verdict', value: (target) => target.verdict, cell: (target) => chip(target.verdict)},
    {title: 'Answer', className: 'prose', value: answerText},
  ];
  return targets.length ? section('Answers', table(columns, targets)) : null;
}

// `contentOf` gives the page's parts for the report, which is what --json prints.
function showPage(contentOf) {
  const read = (id) => JSON.parse(document.getElementById(id).textContent);
  const {command, paths} = read('subject');
  document.title = `gpuprobe ${command} ${paths.join(' ')}`;
  const heading =
      [element('p', 'faint', `gpuprobe ${command}`), element('h1', '', paths.join(', '))];
  document.body.append(element('main', '', ...heading, ...contentOf(read('report'))));
}
