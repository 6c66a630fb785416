# Read after a release's own Makefile, in its tree: builds what releases.py needs of it.

for-compat: all $(filter-out $(UNIT_TESTS) $(LIBRARY_TESTS),$(TEST_PROGRAMS))

# With no run path, so that LD_LIBRARY_PATH alone says which library they get.
$(BUILD)/compat/%: $(BUILD)/obj/tests/e2e/%.o $(SUPPORT) $(BUILD)/libhitgrid.so
	@mkdir -p $(@D)
	@$(LINK) $(filter %.o,$^) -L$(BUILD) -lhitgrid $(call libraries,cmocka) -lm -o $@
