function headline(report) {
  const places = report.machines.length > 1 ? report.machines : report.targets;
  const noun = places === report.machines ? 'machine' : 'kind';
  const count = (...verdicts) => places.filter((place) => verdicts.includes(place.verdict)).length;
  if (report.verdict === 'no-gpu-code') return 'There is no GPU code to run.';
  if (!places.length)
    return report.ok ? 'No GPU was named, so this only lists the files.' :
                       'No GPU was judged. See the causes below.';
  const whole = counted(places.length, noun) + (noun === 'kind' ? ' of GPU' : '');
  return `It runs on ${count('runs', 'jit')} of ${whole}` +
      (count('partial') ? `, and partly on ${count('partial')}.` : '.') +
      (count('unknown') ? ` Cannot tell for ${count('unknown')}.` : '');
}

function partsTable(title, nameOf, parts, targets) {
  const onGpu = (target, i) => ({
    title: gpuTitle(target),
    value: (part) => part.targets[i].verdict,
    cell: (part) => chip(part.targets[i].verdict),
  });
  return table(
      [
        {title, className: 'name', value: nameOf},
        ...targets.map(onGpu),
        {title: 'Holds', className: 'holds', value: (part) => part.holds.join(' ') || null},
      ],
      parts);
}

function partsSection({packages, files, targets}) {
  const folded = (summary, content) =>
      element('details', '', element('summary', '', summary), content);
  const packageTable = (list) =>
      partsTable('Package', (entry) => `${entry.name} ${entry.version ?? ''}`, list, targets);
  const fileTable = partsTable('File', (file) => file.path, files, targets);
  if (!packages.length) return files.length ? section('Parts', fileTable) : null;
  const needed = packages.filter((entry) => !entry.decides);
  return section(
      'Parts', packageTable(packages.filter((entry) => entry.decides)),
      needed.length ?
          folded(`${counted(needed.length, 'package')} that those need`, packageTable(needed)) :
          null,
      folded(counted(files.length, 'file'), fileTable));
}

function machinesSection(machines) {
  const groups = groupedBy(machines, (machine) => `${machine.verdict} ${machine.reason}`)
                     .map(([, group]) => group);
  const columns = [
    {title: 'Machines', className: 'number', value: (group) => group.length},
    {title: 'Verdict', value: ([first]) => first.verdict, cell: ([first]) => chip(first.verdict)},
    {title: 'Cause', className: 'prose', value: ([first]) => first.reason},
    {
      title: 'Names',
      value: ([first]) => first.name,
      cell: (group) => nameList(group.map((machine) => machine.host ?? machine.name))
    },
  ];
  return groups.length ?
      section('Machines', table(columns, groups.sort((a, b) => b.length - a.length))) :
      null;
}

showPage(
    (report) =>
        [element('p', `answer ${toneOf(report.verdict ?? 'note')}`, headline(report)),
         report.started_by ? element('p', 'faint', `As "${report.started_by}" starts it.`) : null,
         answersSection(report.targets),
         machinesSection(report.machines),
         partsSection(report),
         findingsSection(report.findings),
]);
