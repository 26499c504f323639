% From a sensor log to its drift and diffusion. Run examples/make_data.py first.
addpath(fileparts(mfilename('fullpath')));

lab = Attractory();
data = lab.upload('run1.csv');
result = lab.run('explore', 'input', data, 'rings', 3);
fprintf('%s\n', result.values.findings{:});

D = result.values.langevin.diffusion;
fprintf('D = %.4f %s (%.4f to %.4f)\n', D.value, D.unit, D.low, D.high);

whole = lab.fetch(result);
fprintf('The embedding has %d rows.\n', size(whole.arrays.embedding, 1));
lab.download(result, 'report.html', 'run1.html');
