## All that a descriptor can declare, through the operations of tests/cli/operations.c.

%!assert({gpuimg("operations").name}, {"fill", "echo", "peek", "cut", "list"})

%!test # a generator with a positional option
%! assert(gpuimg("fill", 7, "size", [4 2]), repmat(uint8(7), 2, 4));
%! assert_refused("usage", "needs its level", "fill");
%! assert_refused("usage", "needs its level", "fill", [], "size", [4 2]);

%!test # frames are a cell array, even if there is one
%! [frames, figures] = gpuimg("fill", 7, "size", [2 1], "frames", 3);
%! assert(frames, {uint8([7 7]), uint8([8 8]), uint8([9 9])});
%! assert(figures.level, 9);
%! assert(gpuimg("fill", 51, "size", [1 1], "frames", 1, "depth", "float"), {single(0.2)});

%!test # further outputs follow the figures, and depth is for the main one alone
%! image = uint8([1 2; 3 4]);
%! assert(gpuimg("echo", image, "label", "näme", "depth", 16), 257 * uint16(image));
%! [~, figures, copy, notes] = gpuimg("echo", image, "label", "näme", "depth", 16);
%! assert(copy, image);
%! assert(notes, rmfield(figures, "compute_ms"));
%! assert({notes.label, notes.preferred}, {"näme", "16-bit"});

%!test # a handle in gives handles out, beside a record
%! [record, ~, copy] = gpuimg("peek", gpuimg_array([5 6]));
%! assert({record.first, gather(copy)}, {5, [5 6]});

%!test # a flag, which here lets doubles keep their precision
%! image = 1 + rand(3, 70);
%! assert(gpuimg("echo", image, "wide"), image);
%! assert(gpuimg("echo", image, "wide", true, "depth", "float"), image);
%! assert(gpuimg("echo", image, "w", "label", ""), image);
%! assert(gather(gpuimg("echo", gpuimg_array(image), "wide")), image);
%! assert(gpuimg("echo", image, "wide", false), double(single(image)));

%!test # a side image has the precision of the job
%! assert(gpuimg("peek", 1, "guide", pi).guide, double(single(pi)));
%! assert(gpuimg("peek", 1, "guide", pi, "wide").guide, pi);

%!test # a grid keeps its values and its orientation
%! for grid = {rand(3, 5), uint8([1 2 200]), [true; false]}
%!   assert(gpuimg("peek", 1, "weights", grid{1}).weights, double(grid{1}));
%!   assert(gpuimg("peek", 1, "weights", gpuimg_array(grid{1})).weights, double(grid{1}));
%! endfor
%! assert_refused("input", "two dimensions", "peek", 1, "weights", ones(3, 3, 3));

%!test # a chain has the figures of all its steps, and the further outputs of the last
%! [records, figures, copies] = gpuimg("fill", 7, "size", [1 1], "frames", 2, "+", "peek");
%! assert({records{1}.first, records{2}.first, figures.level, figures.first}, {7, 8, 8, 8});
%! assert(copies, {uint8(7), uint8(8)});

%!test # the third dimension of a volume is its slices, however many
%! [picture, figures] = gpuimg("cut", reshape(1:30, 2, 3, 5), "level", [3 9], "tint", 4 * ones(2));
%! assert(picture, repmat(uint8(9), 2, 3));
%! assert([figures.slices, figures.last, figures.step, figures.tint], [5 26 1 4]);
%! assert(gpuimg("cut", ones(2, 2, 2), "level", 7, "mesh"),
%!        struct("vertices", [0 0 7; 1 0 7; 0 1 7], "faces", [1 2 3]));

%!test # a table is a struct of columns
%! table = gpuimg("list", uint8([4 0 1]));
%! assert(table, struct("id", 2^53 + [0; 2], "inverse", [0.25; NaN], "text", {{"c"; 'a,"b"'}}));
%! assert(size(gpuimg("list", uint8(0)).id), [0 1]);

%!test # one call teaches the next nothing
%! assert([gpuimg("peek", 5).learned, gpuimg("peek", 6).learned], [5 6]);

%!test # each status has its identifier
%! assert_refused("no_result", "in the dark", "echo", 0);
%! assert_refused("device", "the device broke", "echo", 13);

%!test # help shows how to call
%! assert(strsplit(evalc("gpuimg help fill"), "\n"){2},
%!        '[image, figures] = gpuimg("fill", level, NAME, VALUE, ...)');
%! assert(strsplit(evalc("gpuimg help echo"), "\n"){2},
%!        '[image, figures, copy, notes] = gpuimg("echo", image, NAME, VALUE, ...)');
