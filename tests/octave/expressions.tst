## domaincolor and calc, against Octave's own arithmetic.

%!test
%! [picture, figures, values] = gpuimg("domaincolor", "z.^2 + c*d", "size", [6 4], "domain", "0:6,0:4",
%!                                     "set", "c=2i", "set", "d=3");
%! z = (0.5:5.5) + 1i * (3.5:-1:0.5)';
%! assert(class(picture), "uint8");
%! assert(size(picture), [4 6 3]);
%! assert(values, single(z .^ 2 + 6i), 1e-5);
%! assert(figures.expression, "z.^2 + c*d");

%!test
%! frames = gpuimg("domaincolor", {"1", "-1"}, "size", [1 1], "scheme", "phase");
%! assert(cellfun(@(frame) frame(:)', frames, "UniformOutput", false),
%!        {uint8([255 0 0]), uint8([0 255 255])});

%!test
%! a = rand(5, 7);
%! b = rand(5, 7, 3);
%! c = uint8(255 * rand(5, 7));
%! result = gpuimg("calc", "a*b - c", a, "with", "b", b, "with", "c", c);
%! assert(result, a .* b - double(c) / 255, 1e-6);
%! swapped = gpuimg("calc", "a*b - c", a, "with", "c", b, "with", "b", c);
%! assert(swapped, a .* double(c) / 255 - b, 1e-6);

%!test
%! assert_refused("usage", "2 * (a\n    ^", "calc", "2 * (a", 1);
%! assert_refused("usage", "with takes a name, then a matrix", "calc", "a", 1, "with", 1);

%!warning id=gpuimg:warning gpuimg("calc", "a > 100", uint16([99 101]));
%!warning <range> gpuimg("dilate", [7 9], "depth", 8);

%!test # a warning that is made an error leaves the job fit for the next call
%! warning("error", "gpuimg:warning", "local");
%! fail('gpuimg("calc", "a > 100", uint16([99 101]))', "maxval");
%! assert(gpuimg("calc", "a > 100", [99 101]), [0 1]);
%! assert(gpuimg("calc", "a > 100/maxval", uint8([99 101]), "depth", 32), uint32([0 255]));
