## Chains, tiles and surfaces.

%!test # a chain gives what its calls give, and each option binds to its own step
%! for type = {"uint8", "uint16", "single", "double", "logical"}
%!   image = noise(type{1}, 20, 30, 3);
%!   chain = {"size", [3 1], "+", "dilate", "size", [1 5]};
%!   assert(gpuimg("dilate", image, chain{:}), dilation(image, ones(5, 3)));
%!   assert(gather(gpuimg("dilate", gpuimg_array(image), chain{:})), dilation(image, ones(5, 3)));
%! endfor

%!test # a later step has its positional arguments, its side inputs and its conversion
%! a = uint8([10 20 30]);
%! assert(gpuimg("dilate", a, "+", "calc", "a-b", "with", "b", a, "+", "stats").max, 10);
%! assert(gpuimg("dilate", a, "range", [20 30], "+", "erode", "r", 0, "depth", 16),
%!        uint16([0 65535 65535]));
%! assert(gpuimg("dilate", a, "depth", "float", "keep-values"), single([20 30 30]));

%!test # the pipeline that is kept tells the steps apart
%! image = noise("uint8", 20, 30);
%! assert(gpuimg("dilate", image, "r", 0, "+", "erode"), gpuimg("erode", image));
%! assert(gpuimg("dilate", image, "+", "erode", "r", 0), gpuimg("dilate", image));

%!test # wrong chains
%! assert_refused("usage", "must follow", "dilate", 1, "+");
%! assert_refused("usage", "no image operation 'erod'", "dilate", 1, "+", "erod");
%! assert_refused("usage", "stats gives no image", "stats", 1, "+", "erode");
%! assert_refused("usage", "cannot follow dilate", "dilate", 1, "+", "domaincolor", "z");
%! assert_refused("usage", "follow a mesh", "harmonics", "Y(1,0)", "mesh", "+", "erode");
%! assert_refused("usage", "give only one", "dilate", 1, "range", [0 2], "keep-values");

%!test # an image that the device cannot hold goes through tiles
%! image = noise("uint8", 600, 700);
%! whole = gpuimg("dilate", image, "r", 3, "+", "erode", "depth", 16);
%! index = gpuimg("device").index;
%! unwind_protect
%!   gpuimg("device", index, 3e5);
%!   assert_refused("device", "needs about", "stats", image);
%!   assert(gpuimg("dilate", image, "r", 3, "+", "erode", "depth", 16), whole);
%! unwind_protect_cleanup
%!   gpuimg("reset");
%! end_unwind_protect
%! assert_refused("usage", "number of bytes", "device", index, "64M");

%!test # x is the column, y the row and z the slice, each from 0
%! [x, y, z] = meshgrid(0:20, 0:24, 0:17);
%! distance = sqrt((x - 9) .^ 2 + (y - 13) .^ 2 + (z - 8) .^ 2);
%! [mesh, figures] = gpuimg("isosurface", 10 - distance, "level", 4, "lobes", "one", "mesh");
%! radial = mesh.vertices - [9 13 8];
%! assert(vecnorm(radial, 2, 2), repmat(6, rows(radial), 1), 0.1);
%! assert(all(dot(mesh.vertexnormals, radial, 2) > 5));
%! corner = @(k) radial(mesh.faces(:, k), :);
%! assert(sum(dot(corner(1), cross(corner(2), corner(3), 2), 2)) / 6, 4 / 3 * pi * 6^3, -0.03);
%! assert(rows(mesh.faces), figures.triangles);
%! picture = gpuimg("isosurface", 10 - distance, "level", 4, "size", [40 30], "+", "dilate");
%! assert({class(picture), size(picture)(1:2)}, {"uint8", [30 40]});

%!test # with "volume", a filter takes the third dimension as z
%! a = noise("uint8", 4, 5, 3);
%! b = noise("uint8", 5, 4, 3)(1:4, [1:4 1], :);
%! assert(gpuimg("calc", "a-b", a, "volume", "with", "b", b), a - b);
%! assert(gpuimg("calc", "z", zeros(2, 3, 6), "volume", "spacing", [1 1 2]),
%!        repmat(reshape(0:5, 1, 1, 6), 2, 3));
%! assert(gpuimg("calc", "1-a", a, "+", "project"), max(255 - a, [], 3));
%! assert_refused("usage", "no 3-D form", "kurtosis", a, "volume");

%!test # what is no volume
%! assert_refused("usage", "needs a volume", "isosurface");
%! assert_refused("input", "HxWxD", "isosurface", ones(2, 2, 2, 2));
%! assert_refused("input", "has class gpuimg_array", "isosurface", gpuimg_array(ones(2, 2, 2)));
%! assert_refused("no_result", "no surface", "isosurface", ones(3, 3, 3), "level", 2, "mesh");
