## Runs each line after ">> " in the manual's examples. Any lines below it are its output.

%!test
%! page = regexprep(fileread(getenv("GPUIMG_MANUAL")), {'\\-', '\\\(aq', '\\&'}, {"-", "'", ""});
%! blocks = regexp(strsplit(page, ".SH EXAMPLES"){2}, '\.EX\n(.*?)\.EE', "tokens");
%! steps = strsplit([[blocks{:}]{:}], ">> ")(2:end);
%! assert(! isempty(steps));
%! for step = steps
%!   [command, shown] = strtok(step{1}, "\n");
%!   assert(strtrim(evalc(command)), strtrim(shown));
%! endfor
