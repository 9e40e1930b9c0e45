## Matrices in and out of the library's own operations.

%!shared hook, types
%! hook = [1 1 0 0 0; 0 0 1 0 0; 0 0 1 1 0];
%! types = {"uint8", "uint16", "single", "double", "logical"};

%!test # every class, with sides around those of the transposition's tiles
%! for type = types
%!   for sides = {[1 1], [1 70], [70 1], [64 128], [65 131], [67 5 3]}
%!     image = noise(type{1}, sides{1});
%!     assert(gpuimg("dilate", image, "element", hook), dilation(image, hook));
%!   endfor
%! endfor

%!test # the last of two or four channels is alpha
%! for channels = [2 4]
%!   image = noise("uint8", 9, 70, channels);
%!   expected = cat(3, dilation(image(:, :, 1:end - 1), hook), image(:, :, end));
%!   assert(gpuimg("dilate", image, "element", hook), expected);
%! endfor

%!test # a side input of any class
%! image = noise("uint8", 20, 30);
%! for type = types
%!   assert(gpuimg("dilate", image, "element", cast(hook, type{1})), dilation(image, hook));
%! endfor

%!test # a size is width first, in any class or as text
%! image = noise("uint8", 20, 30);
%! for sides = {[7 3], [7; 3], int32([7 3]), "7x3"}
%!   assert(gpuimg("dilate", image, "size", sides{1}), dilation(image, ones(3, 7)));
%! endfor

%!test # numbers, letters and choices; the last of two values counts
%! image = noise("uint8", 20, 30);
%! [x, y] = meshgrid(-2:2);
%! assert(gpuimg("dilate", image, "radius", 2.5), dilation(image, hypot(x, y) <= 2.5));
%! assert(gpuimg("dilate", image, "r", uint8(2), "shape", "square"), dilation(image, ones(5)));
%! assert(gpuimg("dilate", image, "r", 9, "r", "2"), dilation(image, hypot(x, y) <= 2));

%!test # a number loses no digits on its way
%! assert(nnz(gpuimg("dilate", [0 0 0 1], "radius", 2 - eps)), 2);

%!test # the job that is kept does not outlive a change to its side input
%! image = noise("uint8", 20, 30);
%! element = hook;
%! for k = [3 9 13]
%!   element(k) = ! element(k);
%!   assert(gpuimg("dilate", image, "element", element), dilation(image, element));
%! endfor
%! assert(gpuimg("dilate", image, "element", [1 1 1]), dilation(image, [1 1 1]));
%! assert(gpuimg("dilate", image, "element", [1; 1; 1]), dilation(image, [1; 1; 1]));

%!test # matrices that Octave stores in ways of their own
%! assert(gpuimg("dilate", 1:4), [2 3 4 4]);
%! assert(gpuimg("dilate", eye(4)), dilation(full(eye(4)), [0 1 0; 1 1 1; 0 1 0]));

%!test # doubles are computed as singles
%! assert(gpuimg("dilate", [pi, -Inf, -Inf]), double(single([pi, pi, -Inf])));

%!test # depth
%! same = @(image, depth) gpuimg("dilate", image, "radius", 0, "depth", depth);
%! assert(same(uint8([0 51 255]), "float"), single([0 0.2 1]));
%! assert(same(uint8([0 1 255]), 16), uint16([0 257 65535]));
%! assert(same([-1 0.2 2], "8"), uint8([0 51 255]));
%! assert(same([-1 0.5 2], "float"), [-1 0.5 2]);
%! assert(same([true false], 8), uint8([255 0]));

%!test # a record is a struct, and its lists are matrices
%! image = uint8([3 0 0; 0 0 4]);
%! [record, figures] = gpuimg("stats", image, "bins", 2, "find", 3, "against", image + 1);
%! assert([record.min, record.max, record.l2, record.max_error], [0 4 5 1], 1e-6);
%! assert(record.histogram, [6; 0]);
%! assert(record.found, [0 0 0; 2 1 0]);
%! assert(figures.compute_ms >= 0);
%! assert(isempty(gpuimg("stats", image, "find", "50%").found));

%!test # what is no image
%! assert_refused("input", "complex", "dilate", [1i 2]);
%! assert_refused("input", "full()", "dilate", speye(3));
%! assert_refused("input", "empty", "dilate", zeros(0, 3));
%! assert_refused("input", "at most 4 channels", "dilate", ones(2, 2, 5));
%! assert_refused("input", "HxWxC", "dilate", ones(2, 2, 1, 2));
%! for value = {int16(1), uint64(1), "photo.png", {1}, struct(), @sin, containers.Map()}
%!   assert_refused("input", "the image has class", "dilate", value{1});
%!   assert_refused("input", "element has class", "dilate", 1, "element", value{1});
%! endfor

%!test # wrong calls
%! assert_refused("usage", "first argument");
%! assert_refused("usage", "first argument", ones(3), "dilate");
%! assert_refused("usage", "no image operation 'dilat'", "dilat", 1);
%! assert_refused("usage", "needs an image", "dilate");
%! assert_refused("usage", "name of its option", "dilate", 1, 15);
%! assert_refused("usage", "no option '100%s'", "dilate", 1, "100%s", 1);
%! assert_refused("usage", "no option 'depth'", "stats", 1, "depth", 8);
%! assert_refused("usage", "radius needs a value", "dilate", 1, "radius");
%! assert_refused("usage", "not '-0.1'", "dilate", 1, "radius", -0.1);
%! assert_refused("usage", "not '1.5x2'", "dilate", 1, "size", [1.5 2]);
%! assert_refused("usage", "[WIDTH HEIGHT]", "dilate", 1, "size", [1 2 3 4]);
%! assert_refused("usage", "8, 16, 32 or", "dilate", 1, "depth", 12);
%! assert_refused("usage", "wrong number", "devices", 1);
%! for value = {[1 2], [], 1i, {1}, ["1"; "2"]}
%!   assert_refused("usage", "one real number", "dilate", 1, "radius", value{1});
%! endfor

%!test # a job that was refused is not kept
%! for attempt = 1:2
%!   assert_refused("usage", "in one way", "dilate", 1, "radius", 2, "size", [3 3]);
%! endfor

%!error <does not give 3 values> [a, b, c] = gpuimg("dilate", 1);

%!test # every operation has its help
%! overview = evalc("gpuimg help");
%! operations = gpuimg("operations");
%! assert(ismember({"dilate", "stats"}, {operations.name}));
%! for operation = operations'
%!   assert(! isempty(strfind(overview, operation.summary)));
%!   assert(! isempty(strfind(evalc('gpuimg("help", operation.name)'), operation.summary)));
%! endfor
%! assert(! isempty(strfind(evalc("gpuimg help erode"), '"diamond", "cross" (default: disk)')));
%! assert(! isempty(strfind(get_help_text("gpuimg"), "gpuimg help OPERATION")));
