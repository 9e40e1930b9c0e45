## handle = gpuimg_array(image)
##
## Copy a matrix to the device, where it stays until its last reference goes.
## Given a handle, gpuimg gives handles, so a chain of calls copies nothing.
##
##   gather(handle)            the matrix
##   size(handle)              its size
##   underlyingType(handle)    its class
##   delete(handle)            free it now
##
## See also: gpuimg.

classdef gpuimg_array < handle
  properties (SetAccess = private, Hidden)
    id = 0;
    sides = [0, 0];
    type = "";
  endproperties

  methods
    ## gpuimg itself passes three arguments, for an array that is on the device already.
    function self = gpuimg_array(varargin)
      facts = varargin;
      if nargin == 1
        facts = cell(1, 3);
        [facts{:}] = gpuimg("__upload__", varargin{1});
      elseif nargin != 3
        error("gpuimg:usage", "gpuimg_array: give one matrix");
      endif
      self.id = facts{1};
      self.sides = facts{2};
      self.type = facts{3};
    endfunction

    function delete(self)
      gpuimg("__release__", self.id);
    endfunction

    function image = gather(self)
      image = gpuimg("__gather__", self);
    endfunction

    function varargout = size(self, varargin)
      sides = self.sides;
      if nargin > 1
        sides(end + 1:max([varargin{:}])) = 1;
        sides = sides([varargin{:}]);
      endif
      if nargout <= 1
        varargout = {sides};
      else
        sides(end + 1:nargout) = 1;
        varargout = num2cell([sides(1:nargout - 1), prod(sides(nargout:end))]);
      endif
    endfunction

    function name = underlyingType(self)
      name = self.type;
    endfunction

    function disp(self)
      printf("  %s %s gpuimg_array\n", sprintf("x%d", self.sides)(2:end), self.type);
    endfunction
  endmethods
endclassdef
