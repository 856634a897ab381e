# frozen_string_literal: true

# Prints the names of the gem's calls. Then evaluates each line that it reads, and answers with an empty one.
require "shoal/oacis"

$stdout.sync = true
classes = [Shoal::Workspace, Shoal::Query, Shoal::OacisWatcher, Shoal::Executable::Hosts,
           *ObjectSpace.each_object(Shoal::Record.singleton_class).reject(&:singleton_class?)]
calls = [Shoal.singleton_class, *classes, *classes.map(&:singleton_class)].flat_map do |owner|
  owner.public_instance_methods(false).map { |name| owner.instance_method(name).original_name }
end
puts calls.grep(/\A[a-z]\w*\??\z/).uniq.join(" ")

scope = binding
$stdin.each_line do |line|
  scope.eval(line)
  puts
end
