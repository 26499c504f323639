classdef Attractory
    % A client of an attractory server, for MATLAB and GNU Octave.
    %
    %   lab = Attractory();   % ATTRACTORY_URL and ATTRACTORY_TOKEN, or Attractory(url, token)
    %   data = lab.upload('run1.csv');
    %   result = lab.run('explore', 'input', data);
    %   result.values.langevin.diffusion
    %
    % Requests go through the curl program, so both languages run the same code, and an
    % error carries the server's explanation.

    properties (SetAccess = private)
        url
    end

    properties (Access = private)
        token
    end

    methods
        function lab = Attractory(url, token)
            if nargin < 1, url = getenv('ATTRACTORY_URL'); end
            if nargin < 2, token = getenv('ATTRACTORY_TOKEN'); end
            lab.url = regexprep(char(url), '/+$', '');
            lab.token = strtrim(char(token));
            if isempty(lab.url) || isempty(regexp(lab.token, '^[\w.~+/=-]+$', 'once'))
                error('attractory:no_server', ['Give the server''s address and a token, or ' ...
                    'set ATTRACTORY_URL and ATTRACTORY_TOKEN.']);
            end
        end

        function dataset = upload(lab, data, varargin)
            % Store a file, or a matrix with time down its rows. Options are name-value pairs.
            if isnumeric(data) || islogical(data)
                file = [tempname() '.mat'];
                cleanup = onCleanup(@() remove(file));
                values = data;
                save(file, 'values', '-v6');
                defaults = {'name', 'matrix'};
                if ~isvector(values), defaults = [defaults, {'time_axis', 0}]; end
            else
                file = char(data);
                if ~isfile(file)
                    error('attractory:no_such_file', 'There is no file %s.', file);
                end
                [~, stem, ending] = fileparts(file);
                defaults = {'name', [stem ending]};
            end
            % Of an option that is given twice, the server takes the last.
            route = ['/v1/datasets' query([defaults, varargin])];
            dataset = lab.send('POST', route, {'upload-file', file, 'globoff', ''});
        end

        function job = submit(lab, analysis, varargin)
            % Start a job. Parameters are name-value pairs; inputs are datasets, jobs or results.
            if mod(numel(varargin), 2)
                error('attractory:bad_parameter', 'Give parameters as name-value pairs.');
            end
            parameters = struct();
            for k = 1:2:numel(varargin)
                parameters.(char(varargin{k})) = varargin{k + 1};
            end
            body = as_json(parameters);
            job = lab.send('POST', ['/v1/analyses/' escape(analysis)], {'data-raw', body});
        end

        function result = wait(lab, job)
            % The job's result without its arrays, once it has one. It waits out a restart.
            route = job_route(job);
            patient = {'retry', '150', 'retry-delay', '2', 'retry-all-errors', ''};
            state = lab.send('GET', route, {});
            while any(strcmp(state.status, {'queued', 'running'}))
                state = lab.send('GET', [route '?wait=20'], patient);
            end
            if ~strcmp(state.status, 'succeeded')
                error(['attractory:' state.error_code], '%s', state.error);
            end
            result = lab.send('GET', [route '/result'], patient);
        end

        function result = run(lab, analysis, varargin)
            result = lab.wait(lab.submit(analysis, varargin{:}));
        end

        function whole = fetch(lab, job)
            % The result with every array, in whole.arrays.
            file = [tempname() '.mat'];
            cleanup = onCleanup(@() remove(file));
            lab.download(job, 'result.mat', file);
            whole = load(file);
        end

        function download(lab, job, what, file)
            % Save 'report.html', 'figures/NAME.png', 'arrays/NAME.csv' or 'result.nc'.
            draft = [tempname() '.part'];
            cleanup = onCleanup(@() remove(draft));
            lab.transfer('GET', [job_route(job) '/' char(what)], {}, draft);
            copy(draft, char(file));
        end

        function job = cancel(lab, job)
            job = lab.send('POST', [job_route(job) '/cancel'], {});
        end

        function reply = get(lab, route, varargin)
            % Any JSON route, such as lab.get('/v1/jobs', 'status', 'failed').
            reply = lab.send('GET', [char(route) query(varargin)], {});
        end
    end

    methods (Access = private)
        function reply = send(lab, method, route, options)
            file = [tempname() '.json'];
            cleanup = onCleanup(@() remove(file));
            lab.transfer(method, route, options, file);
            reply = jsondecode(read_text(file));
        end

        function transfer(lab, method, route, options, file)
            % Users' text goes in a file and the token through a pipe: the shell sees neither.
            settings = [tempname() '.txt'];
            cleanup = onCleanup(@() remove(settings));
            write_settings(settings, [options, {'request', method, 'url', [lab.url route], ...
                'output', file, 'write-out', ' %{http_code}', 'connect-timeout', '10', ...
                'noproxy', 'localhost,127.0.0.1,::1', 'silent', '', 'show-error', ''}]);
            setenv('ATTRACTORY_HEADER', ['Authorization: Bearer ' lab.token]);
            if ispc()
                start = 'echo %ATTRACTORY_HEADER%| curl';
            else  % MATLAB's own libraries would shadow those that curl needs
                start = 'echo "$ATTRACTORY_HEADER" | env -u LD_LIBRARY_PATH curl';
            end
            [failed, printed] = system([start ' -q --header @- --config "' settings '" 2>&1']);
            setenv('ATTRACTORY_HEADER', '');
            if failed
                error('attractory:unreachable', 'The request to %s failed: %s', lab.url, printed);
            end
            status = str2double(regexp(strtrim(printed), '\d+$', 'match', 'once'));
            if status >= 300
                try
                    problem = jsondecode(read_text(file));
                    code = problem.code;
                    detail = problem.detail;
                catch
                    code = 'not_attractory';
                    detail = sprintf('%s answered with status %d.', lab.url, status);
                end
                error(['attractory:' code], '%s', detail);
            end
        end
    end
end

function value = id_of(value)
    % A dataset, a job or a result stands for its ID.
    if isfield(value, 'id')
        value = value.id;
    elseif isfield(value, 'job')
        value = value.job;
    end
end

function text = as_json(value)
    % Numbers are written here, as jsonencode rounds them and Octave's turns tiny ones into 0.
    if ~ischar(value) && (iscell(value) || ~isscalar(value))
        if ~iscell(value), value = num2cell(value); end
        items = cell(1, numel(value));
        for k = 1:numel(value), items{k} = as_json(value{k}); end
        text = ['[' strjoin(items, ',') ']'];
    elseif isnumeric(value)
        text = sprintf('%.17g', value);
    elseif isstruct(id_of(value))
        items = fieldnames(value)';
        for k = 1:numel(items), items{k} = ['"' items{k} '":' as_json(value.(items{k}))]; end
        text = ['{' strjoin(items, ',') '}'];
    else
        text = jsonencode(id_of(value));
    end
end

function route = job_route(job)
    route = ['/v1/jobs/' escape(id_of(job))];
end

function text = query(pairs)
    parts = {};
    for k = 1:2:numel(pairs)
        values = pairs{k + 1};
        if ~iscell(values), values = {values}; end
        for value = values(:)'
            item = id_of(value{1});
            if isnumeric(item) || islogical(item), item = num2str(item, 17); end
            parts{end + 1} = [escape(pairs{k}) '=' escape(item)]; %#ok<AGROW>
        end
    end
    text = ['?' strjoin(parts, '&')];
end

function text = escape(text)
    bytes = unicode2native(char(text), 'UTF-8');
    text = regexprep(sprintf('%%%02X', bytes), '^%$', '');
end

function write_settings(file, pairs)
    out = fopen(file, 'w');
    for k = 1:2:numel(pairs)
        line = pairs{k};
        if ~isempty(pairs{k + 1})
            value = strrep(strrep(pairs{k + 1}, '\', '\\'), '"', '\"');
            line = [line ' = "' strrep(value, char(10), '\n') '"']; %#ok<AGROW>
        end
        fwrite(out, unicode2native([line char(10)], 'UTF-8'));
    end
    fclose(out);
end

function text = read_text(file)
    source = fopen(file, 'r');
    text = native2unicode(fread(source, [1 Inf], '*uint8'), 'UTF-8');
    fclose(source);
end

function copy(from, to)
    % Octave's movefile and copyfile would hand the names to a shell.
    [out, cause] = fopen(to, 'w');
    if out < 0, error('attractory:unwritable', '%s cannot be written: %s', to, cause); end
    source = fopen(from, 'r');
    while ~feof(source), fwrite(out, fread(source, 2^22, '*uint8')); end
    fclose(source);
    fclose(out);
end

function remove(file)
    if isfile(file), delete(file); end
end
