## Labels and tables.

%!shared image, expected
%! image = zeros(8, 12, "uint8");
%! image(2:3, 2:5) = 200;
%! image(5:7, 9:10) = 150;
%! expected = uint32((image == 200) + 2 * (image == 150));

%!test # a table is a struct of columns, with the intensities of the chain's input
%! [table, figures] = gpuimg("threshold", image, "+", "fill", "+", "label", "+", "measure");
%! assert([table.label table.pixels table.x table.y table.mean], [1 8 2.5 1.5 200; 2 6 8.5 5 150]);
%! assert({table.unit, figures.objects}, {{"px"; "px"}, 2});

%!test # labels go from call to call, as matrices and as handles
%! labels = gpuimg("label", image);
%! assert(labels, expected);
%! assert(gpuimg("measure", labels, "intensity", image).sum, [1600; 900]);
%! assert(gpuimg("measure", gpuimg_array(labels)).pixels, [8; 6]);
%! assert(gpuimg("watershed", image, "markers", labels, "mask", labels), labels);

%!test # no label is rounded without a warning
%! labels = uint32([4294967295 4294967294 0]);
%! assert(gpuimg("measure", labels).label, [4294967294; 4294967295]);
%! assert(gpuimg("dilate", labels, "size", [3 1]), labels([1 1 2]));
%! assert(gpuimg("calc", "a+1", uint32([70000 0])), single([70001 1]));
%! assert_refused("input", "float samples", "calc", "a+b", [1 2 3], "with", "b", labels);
%!warning <rounded> gpuimg("calc", "a", uint32(4294967295));

%!test # a table without rows has all its columns
%! table = gpuimg("measure", 0 * expected);
%! assert(fieldnames(table), fieldnames(gpuimg("measure", expected)));
%! assert(size(table.x), [0 1]);

%!test # a volume is measured with its spacing
%! labels = gpuimg("label", cat(3, image, image, 0 * image), "volume");
%! table = gpuimg("measure", labels, "volume", "spacing", [1 1 2]);
%! assert([table.size table.z], [32 0.5; 24 0.5]);
