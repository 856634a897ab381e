# frozen_string_literal: true

require "forwardable"
require "time"
require_relative "query"

module Shoal
  # Has a reader for each field.
  class Fields
    def initialize(fields = {})
      @fields = Document.new.merge(fields)
    end

    def attributes = @fields
    def to_h = attributes.to_h
    def to_json(...) = attributes.to_json(...)
    def inspect = "#<#{self.class.name.delete_prefix("Shoal::")} #{@fields.slice(*self.class::SHOWN)}>"
    def [](key) = field?(key) ? @fields[key] : nil

    def method_missing(name, *arguments)
      arguments.empty? && field?(name) ? self[name] : super
    end

    def respond_to_missing?(name, all) = @fields.key?(name) || super

    private

    def field?(key) = @fields.key?(key)
  end

  class ParameterDefinition < Fields
    SHOWN = %w[key type default].freeze
  end

  # What a record held when it was read; `reload` reads it again.
  class Record < Fields
    SHOWN = %w[id name status v].freeze
    SYMBOLS = %w[status type auto_run].freeze

    class << self
      extend Forwardable
      def_delegators :all, *Query::OPERATORS, :where, :any_of, :not_in, :asc, :desc, :order_by, :skip, :limit,
                     :count, :exists?, :first, :last, :each, :pluck, :find, :find_by, :create, :create!,
                     :find_or_create_by, :find_or_create_by!, :min, :max, :sum, :avg

      def all(workspace = Shoal.workspace) = Query.new(self, workspace)

      # Calls in bulk, and links to other records, give only a few fields. The rest is read on demand.
      def sketch(workspace, fields) = new(workspace, fields, whole: false)

      # The options under the API's names.
      def order_of(options)
        names = { submitted_to: :host, host_group: :host, host_param: :host_parameters }
        order = options.compact.transform_keys(&:to_sym).transform_keys(names)
        raise InvalidInput, "give one of submitted_to and host_group" if order.size < options.compact.size

        order
      end

      private

      def link(name, kind)
        define_method(name) do
          id = self["#{name}_id"]
          id && Shoal.const_get(kind).sketch(workspace, "id" => id)
        end
      end
    end

    attr_reader :workspace

    def initialize(workspace, fields = nil, whole: true)
      raise ArgumentError, "make a record with #{self.class}.create!" unless workspace.is_a?(Workspace)

      super(fields)
      @workspace = workspace
      @whole = whole
    end

    def id = @fields["id"]
    alias _id id
    alias to_param id
    def dir = Pathname(self["directory"])
    def ==(other) = other.is_a?(Record) && id == other.id
    alias eql? ==
    def hash = id.hash
    def attributes = @whole ? @fields : reload.attributes
    def persisted? = true

    # A field, or a path such as "v.x".
    def [](key)
      name, *path = key.to_s.split(".")
      value = super(name)
      return value&.dig(*path) unless path.empty?
      return value unless value.is_a?(String)
      return value.to_sym if SYMBOLS.include?(name)

      name.end_with?("_at") ? Time.iso8601(value) : value
    end

    def reload
      @fields = workspace.call(:show_record, kind: self.class::KIND, id: id)
      @whole = true
      self
    end

    private

    # Ruby asks for conversions such as to_ary whenever it flattens or prints.
    def field?(key) = super || (!@whole && !key.start_with?("to_") && reload.attributes.key?(key))
    def owned(record, scope) = Query.new(record, workspace, scope)
  end
end
