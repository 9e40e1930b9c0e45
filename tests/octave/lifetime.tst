## How an Octave that has used the binding clears it and ends. Each test starts one of its own.

%!function assert_prints(expected, code, environment = "")
%!  [status, output] = system(sprintf("%s '%s' --norc --no-history --path '%s' --eval '%s' 2>&1",
%!                                    environment, getenv("OCTAVE"), fileparts(which("gpuimg")),
%!                                    code));
%!  assert({status, output}, {0, expected});
%!endfunction

%!test # exit with handles alive in every kind of place
%! assert_prints("3\n", ['global g; g = gpuimg_array(1); h = gpuimg("dilate", g); ', ...
%!                       'c = gpuimg_array(2); f = @() c; disp(gpuimg("device").handles)']);

%!test # clear all frees the handles, and the binding goes on
%! assert_prints("0 5\n", ['h = gpuimg("dilate", gpuimg_array(1)); clear all; ', ...
%!                         'printf("%d ", gpuimg("device").handles); ', ...
%!                         'disp(gather(gpuimg("dilate", gpuimg_array(5))))']);

%!test # the device stays open when functions are cleared
%! assert_prints("4\n", ['h = gpuimg_array(4); clear functions; clear gpuimg; ', ...
%!                       'disp(gather(gpuimg("dilate", h)))']);

%!test # without a driver there is help, and an error for the rest
%! assert_prints("1 gpuimg:device\n",
%!               ['printf("%d ", sum(strcmp({gpuimg("operations").name}, "dilate"))); ', ...
%!                'try gpuimg("dilate", 1); catch failure; disp(failure.identifier); end'],
%!               ["OCL_ICD_FILENAMES= OCL_ICD_VENDORS=", tempname(), "/"]);
