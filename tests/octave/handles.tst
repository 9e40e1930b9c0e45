## Data that stays on the device.

%!function count = live()
%!  count = gpuimg("device").handles;
%!endfunction

%!test # a handle gives back exactly what it was given
%! for image = {noise("uint8", 3, 70, 4), noise("uint16", 70, 3), single(pi), rand(5, 4), true(2)}
%!   handle = gpuimg_array(image{1});
%!   assert(gather(handle), image{1});
%!   assert(underlyingType(handle), class(image{1}));
%!   assert(size(handle), size(image{1}));
%! endfor

%!test # size and disp
%! handle = gpuimg_array(ones(2, 5, 3, "uint8"));
%! [height, rest] = size(handle);
%! assert([height, rest, size(handle, 2), size(handle, 4)], [2 15 5 1]);
%! assert(strtrim(evalc("disp(handle)")), "2x5x3 uint8 gpuimg_array");

%!test # a chain of handles gives what a chain of matrices gives
%! for type = {"uint8", "uint16", "single", "double", "logical"}
%!   image = noise(type{1}, 20, 30);
%!   result = gpuimg("dilate", gpuimg("dilate", gpuimg_array(image), "size", [3 1]), "size", [1 5]);
%!   assert(class(result), "gpuimg_array");
%!   assert(gather(result), dilation(image, ones(5, 3)));
%! endfor

%!test # an operation that computes in single leaves a handle's doubles whole
%! handle = gpuimg_array(pi);
%! assert(gather(gpuimg("dilate", handle)), double(single(pi)));
%! assert(gather(handle), pi);

%!test # depth, and records
%! handle = gpuimg_array(uint8([0 255]));
%! assert(gather(gpuimg("dilate", handle, "depth", "float")), single([1 1]));
%! assert(gpuimg("stats", handle).mean, 127.5);

%!test # as side inputs
%! image = noise("uint8", 20, 30);
%! for element = {[1 1 0], [0 1 1]}
%!   result = gpuimg("dilate", image, "element", gpuimg_array(element{1}));
%!   assert(result, dilation(image, element{1}));
%! endfor

%!test # the last reference frees the data
%! before = live();
%! first = gpuimg_array(1);
%! second = {first};
%! clear first;
%! assert([live(), gather(second{1})], [before + 1, 1]);
%! clear second;
%! assert(live(), before);

%!test # neither loops nor failures leave any behind
%! before = live();
%! handle = gpuimg_array(uint8(1));
%! for k = 1:20
%!   handle = gpuimg("dilate", handle);
%!   assert_refused("usage", "radius", "dilate", gpuimg_array(1), "radius", -1);
%! endfor
%! assert(live(), before + 1);

%!test # a deleted handle is stale, even for a job that has its samples already
%! element = gpuimg_array(1);
%! gpuimg("dilate", 1, "element", element);
%! delete(element);
%! assert_refused("usage", "element is stale", "dilate", 1, "element", element);
%! assert_refused("usage", "the image is stale", "dilate", element);

%!test # after a reset, an old handle is not taken for a new one
%! old = gpuimg_array(1);
%! gpuimg("reset");
%! new = gpuimg_array(2);
%! fail("gather(old)", "stale");
%! clear old;
%! assert(gather(new), 2);

%!test # handles survive a choice of the same device, and a choice that fails
%! handle = gpuimg_array(7);
%! device = gpuimg("device");
%! assert(gpuimg("device", device.index), device);
%! assert_refused("device", "no device matches", "device", "abacus");
%! assert(gather(handle), 7);
%! assert(gpuimg("devices")(device.index + 1), rmfield(device, "handles"));

%!error id=gpuimg:input gpuimg_array(1i);
%!error id=gpuimg:usage gpuimg_array();
