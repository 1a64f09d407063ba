// Each of `ends` closes a range of the known values, and the last range has no end.
function histogram(values, ends) {
  const known = values.filter((value) => value !== null);
  const range = (end, i) => {
    const start = i === 0 ? 0 : ends[i - 1] + 1;
    const label = end === Infinity ? `above ${start - 1}` :
        start === end ? `${end}` :
                        `${start} to ${end}`;
    return [label, known.filter((value) => value >= start && value <= end).length];
  };
  return known.length ? ends.map(range) : [];
}

function chartsFor(kernels, gpu, sizes) {
  const figures = (key) => kernels.map((kernel) => kernel.targets[gpu][key]);
  return element(
      'div', 'charts',
      barChart(
          'Whole size by architecture', sizes.map((size) => [size.code, size.bytes]), sizeText),
      barChart(
          'Kernels by registers', histogram(figures('registers'), [32, 64, 96, 128, 168, 255])),
      barChart(
          'Kernels by spilled bytes',
          histogram(figures('spills'), [0, 16, 64, 256, 1024, Infinity])),
      barChart(
          'Kernels by largest block',
          histogram(figures('max_block'), [128, 256, 384, 512, 1023, 1024])));
}

function columnsFor(report, titles, gpu) {
  const state = (title, i) => ({
    title,
    value: (kernel) => kernel.targets[i].state,
    cell: (kernel) => chip(kernel.targets[i].state),
  });
  const figure = (title, key) =>
      ({title, className: 'number', value: (kernel) => kernel.targets[gpu][key]});
  const fits = (kernel) => ({true: 'yes', false: 'no'})[kernel.targets[gpu].launches] ?? null;
  const hasLaunch = report.kernels.some((kernel) => fits(kernel));
  const hasOneFile = report.kernels.every((kernel) => kernel.file === report.kernels[0].file);
  const name = (kernel) => hasOneFile ? kernel.name : `${kernel.name} in ${kernel.file}`;
  return [
    {
      title: 'Kernel',
      className: 'name',
      value: name,
      cell: (kernel) =>
          Object.assign(element('div', 'clipped', name(kernel)), {title: name(kernel)})
    },
    ...titles.map(state),
    figure('Registers', 'registers'),
    figure('Shared', 'shared_memory'),
    figure('Stack', 'stack'),
    figure('Spills', 'spills'),
    figure('Block', 'max_block'),
    ...(hasLaunch ?
            [
              {title: 'Fits', value: fits, cell: (kernel) => chip(fits(kernel))},
              figure('Per SM', 'resident_blocks')
            ] :
            []),
  ];
}

function kernelBrowser(report) {
  const archs = report.kernels[0].targets.map((target) => target.arch);
  const nvidias = report.targets.filter((target) => archs.includes(target.arch));
  const titles = nvidias.length === archs.length ? nvidias.map(gpuTitle) : archs;
  const filter = Object.assign(
      element('input'),
      {type: 'search', placeholder: 'Filter by name or file', ariaLabel: 'Filter'});
  const choice = element('select', '', ...titles.map((title) => element('option', '', title)));
  choice.selectedIndex = Math.max(
      0, archs.findIndex((_, i) => report.kernels.some((kernel) => kernel.targets[i].registers)));
  const count = element('span', 'faint');
  const view = element('div');
  const texts = report.kernels.map((kernel) => `${kernel.name} ${kernel.file}`.toLowerCase());
  const update = () => {
    const words = filter.value.toLowerCase().split(' ');
    const kernels = report.kernels.filter((_, i) => words.every((word) => texts[i].includes(word)));
    count.textContent = counted(kernels.length, 'kernel');
    view.replaceChildren(
        chartsFor(kernels, choice.selectedIndex, report.sizes),
        section('Kernels', table(columnsFor(report, titles, choice.selectedIndex), kernels)));
  };
  filter.addEventListener('input', update);
  choice.addEventListener('change', update);
  update();
  return element(
      'div', '',
      element('div', 'controls', filter, element('label', '', 'Figures for ', choice), count),
      view);
}

showPage(
    (report) =>
        [answersSection(report.targets),
         findingsSection(report.findings),
         report.kernels.length && report.kernels[0].targets.length ?
             kernelBrowser(report) :
             element('p', 'answer warn', 'No kernel was found.'),
]);
