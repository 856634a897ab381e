# frozen_string_literal: true

# What a script finds under oacis_ruby: OACIS's classes at the top level, and the libraries that OACIS loads.
%w[fileutils json logger optparse pathname pp set time yaml].each { |library| require library }
require_relative "../shoal"

names = %i[Simulator ParameterDefinition ParameterSet Run Analyzer Analysis Host HostGroup OacisWatcher]
names.each { |name| Object.const_set(name, Shoal.const_get(name)) }

# As in where(:status.in => [:failed], :"v.x".gt => 1).order_by(:seed.desc).
class Symbol
  [*Shoal::Query::OPERATORS, :asc, :desc].each do |operator|
    define_method(operator) { Shoal::Query::Key.new(self, operator) }
  end
end
