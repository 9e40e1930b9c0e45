## Runs the test blocks of the file named last on the command line. Octave's own test() neither
## sets the exit status nor minds a file that has no tests.
rand("state", 1);
addpath(fileparts(mfilename("fullpath")));
[passed, total] = test(argv(){end}, "quiet", stdout);
printf("%d of %d passed\n", passed, total);
exit(total == 0 || passed < total);
