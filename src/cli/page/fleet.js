function gpuText(group) {
  return group.gpus.map((gpu) => `${gpu.count} \u00d7 ${gpuTitle(gpu)}`).join(', ') ||
      'None, or one that is not known';
}

// The commonest come first. A machine counts once for each label that `labelsOf` gives its group.
function machinesBy(groups, labelsOf) {
  const pairs = groups.flatMap(
      (group) => [...new Set(labelsOf(group))].map((label) => [label, group.machines.length]));
  return groupedBy(pairs, ([label]) => label)
      .map(([label, same]) => [label, same.reduce((sum, [, count]) => sum + count, 0)])
      .sort((a, b) => b[1] - a[1]);
}

showPage(({groups, machines, findings}) => {
  const broken = machines.filter((machine) => !machine.ok);
  const hosts = new Map(machines.map((machine) => [machine.name, machine.host]));
  const withGpus = groups.filter((group) => group.gpus.length);
  const groupColumns = [
    {title: 'Machines', className: 'number', value: (group) => group.machines.length},
    {title: 'GPUs', value: gpuText},
    {
      title: 'Architecture',
      value: (group) => [...new Set(group.gpus.map((gpu) => gpu.arch))].join(', ') || null
    },
    {title: 'Driver', value: (group) => group.driver.version},
    {title: 'CUDA', value: (group) => group.driver.cuda},
    {
      title: 'Names',
      value: (group) => group.machines[0],
      cell: (group) => nameList(group.machines.map((name) => hosts.get(name) ?? name))
    },
  ];
  const faultColumns = [
    {title: 'Machine', className: 'name', value: (machine) => machine.name},
    {title: 'Fault', value: (machine) => machine.message},
  ];
  return [
    element(
        'p', `answer ${broken.length ? 'bad' : 'good'}`,
        `${counted(machines.length, 'machine')}, ${broken.length || 'none'} broken`),
    element(
        'div', 'charts',
        barChart(
            'Machines with known GPUs, by GPU',
            machinesBy(withGpus, (group) => group.gpus.map(gpuTitle))),
        barChart(
            'The same by driver',
            machinesBy(withGpus, (group) => [group.driver.version ?? 'Not known']))),
    section('Machines', table(groupColumns, groups)),
    broken.length ? section('Broken machines', table(faultColumns, broken)) : null,
    findingsSection(findings),
  ];
});
