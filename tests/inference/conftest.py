import pytest


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """Saves a small model with random weights and a real tokenizer, and keeps its compiled graph out of the cache."""
    import huggingface_hub.constants
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))

    def save(model_type="bert", kind=transformers.AutoModelForSequenceClassification, **options):
        vocabulary = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", *"abcdefghijklmnopqrstuvwxyz"]
        tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(vocabulary)}, "[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        tokenizer.add_special_tokens(vocabulary[:4])
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
        shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
        shape |= {"vocab_size": 30, "pad_token_id": 1, "max_position_embeddings": 130, "initializer_range": 0.2}
        torch.manual_seed(0)
        model = kind.from_config(transformers.AutoConfig.for_model(model_type, **shape | options))
        for parameter in model.parameters():  # biases and norms start at 0 and 1, which would hide mistakes
            parameter.data += 0.05 * torch.randn_like(parameter)
        folder = tmp_path / f"model-{len(list(tmp_path.iterdir()))}"
        model.save_pretrained(folder)
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
        return str(folder)

    return save
