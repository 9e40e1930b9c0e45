## kurtosis and iris-segment: values, nested records, intervals and further outputs.

%!shared eye
%! [x, y] = meshgrid(0:199, 0:149);
%! distance = hypot(x - 90.5, y - 70);
%! eye = uint8(190 - 80 * (distance < 50) - 80 * (distance < 18));

%!test
%! values = gpuimg("kurtosis", uint16([9 9 9; 9 10 9; 9 9 9]), "radius", 1, "statistic", "excess");
%! assert(values(2, 2), single(4.125), 1e-5);

%!test
%! [found, ~, mask, ~, sheet, ~, stages] = gpuimg("iris-segment", eye, "iris-radius", [40 60]);
%! assert([found.pupil.x, found.pupil.y, found.pupil.r, found.iris.r], [90.5 70 18 50], 0.3);
%! assert(mask(71, [91 125 150]), uint8([0 255 0]));
%! assert(sheet(5:60, :), repmat(uint8(110), 56, 512));
%! assert(size(stages), [1 9]);

%!test
%! assert_refused("no_result", "found no iris", "iris-segment", eye, "iris-radius", [70 90]);
%! assert_refused("usage", "[MIN MAX]", "iris-segment", eye, "iris-radius", [1 2 3]);
